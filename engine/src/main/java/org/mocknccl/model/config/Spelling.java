package org.mocknccl.model.config;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;

/** Finds the name that a user meant. */
public final class Spelling {
    private Spelling() {}

    /** "; did you mean X?" where one of the names is near, and otherwise a list of them all. */
    public static String hint(String typed, Collection<String> names) {
        Optional<String> near = nearest(typed, names, Math.max(1, Math.min(4, typed.length() / 3)));
        if (near.isEmpty() && typed.length() >= 3) {
            String part = lower(typed);
            near = names.stream()
                    .filter(name -> lower(name).contains(part) || part.startsWith(lower(name)))
                    .findFirst();
        }
        return near.map(name -> "; did you mean " + name + "?").orElse("; choose from " + String.join(", ", names));
    }

    /** The closest name within so many edits, ignoring case. */
    public static Optional<String> nearest(String typed, Collection<String> names, int mostEdits) {
        Optional<String> best = Optional.empty();
        int fewest = mostEdits + 1;
        for (String name : names) {
            if (Math.abs(name.length() - typed.length()) < fewest) {
                int edits = edits(lower(typed), lower(name), fewest);
                if (edits < fewest) {
                    fewest = edits;
                    best = Optional.of(name);
                }
            }
        }
        return best;
    }

    /** How an enum constant is written in settings and profiles. */
    public static String of(Enum<?> constant) {
        return lower(constant.name());
    }

    private static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }

    /** Insertions, deletions, substitutions and swaps of neighbours. It stops counting once there are too many. */
    private static int edits(String a, String b, int tooMany) {
        int[][] cost = new int[a.length() + 1][];
        for (int i = 0; i <= a.length(); i++) {
            cost[i] = new int[b.length() + 1];
            int least = i;
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                    continue;
                }
                int substitution = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(substitution, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
                least = Math.min(least, cost[i][j]);
            }
            if (least >= tooMany) {
                return tooMany;
            }
        }
        return cost[a.length()][b.length()];
    }
}
