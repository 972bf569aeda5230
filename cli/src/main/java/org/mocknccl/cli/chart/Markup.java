package org.mocknccl.cli.chart;

import java.util.ArrayDeque;
import java.util.Deque;

/** Builds HTML and SVG. Only the names of tags and attributes go in unescaped, and those are literals. */
public final class Markup {
    private final StringBuilder out = new StringBuilder();
    private final Deque<String> open = new ArrayDeque<>();

    /** Attributes alternate between names and values. A Double is rounded to one decimal. */
    public Markup open(String tag, Object... attributes) {
        open.push(tag);
        return empty(tag, attributes);
    }

    /** An HTML element that has no end tag. */
    public Markup empty(String tag, Object... attributes) {
        out.append(out.isEmpty() ? "<" : "\n<").append(tag);
        for (int i = 0; i < attributes.length; i += 2) {
            Object value =
                    attributes[i + 1] instanceof Double number ? Math.round(number * 10) / 10.0 : attributes[i + 1];
            out.append(' ').append(attributes[i]).append("=\"");
            text(value.toString());
            out.append('"');
        }
        out.append('>');
        return this;
    }

    public Markup close() {
        out.append("</").append(open.pop()).append('>');
        return this;
    }

    public Markup element(String tag, String text, Object... attributes) {
        return open(tag, attributes).text(text).close();
    }

    /** An SVG shape with a tooltip. */
    public Markup shape(String tag, String tooltip, Object... attributes) {
        return open(tag, attributes).element("title", tooltip).close();
    }

    public Markup text(String text) {
        text.chars().forEach(c -> {
            switch (c) {
                case '<' -> out.append("&lt;");
                case '>' -> out.append("&gt;");
                case '&' -> out.append("&amp;");
                case '"' -> out.append("&quot;");
                default -> out.append(c != '\n' && isUnprintable(c) ? '?' : (char) c);
            }
        });
        return this;
    }

    /** Format characters count, since some of them reverse the text that follows. XML forbids the last two codes. */
    public static boolean isUnprintable(int c) {
        return Character.isISOControl(c) || Character.getType(c) == Character.FORMAT || c == 0xfffe || c == 0xffff;
    }

    @Override
    public String toString() {
        return out + "\n";
    }
}
