package org.mocknccl.e2e.packaging;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.Yaml;

/** Kubernetes objects, to be read by paths such as {@code Job/spec/completions}. */
record Manifests(List<Object> objects) {
    static final String POD = "Job/spec/template/spec/";

    static Manifests parse(String yaml) {
        List<Object> objects = new ArrayList<>();
        new Yaml().loadAll(yaml).forEach(objects::add);
        objects.removeIf(object -> object == null);
        return new Manifests(objects);
    }

    /** A step into a list is an item's kind or name. Null where there is nothing. */
    Object at(String path) {
        Object node = objects;
        for (String step : path.split("/", -1)) {
            node = switch (node) {
                case Map<?, ?> map -> map.get(step);
                case List<?> list ->
                    list.stream()
                            .map(item -> (Map<?, ?>) item)
                            .filter(item -> step.equals(item.get("kind")) || step.equals(item.get("name")))
                            .findFirst()
                            .orElse(null);
                case null, default -> null;
            };
        }
        return node;
    }

    /** The variables of a container that have a literal value. */
    Map<Object, Object> env(String container) {
        Map<Object, Object> values = new HashMap<>();
        for (Object item : (List<?>) at(POD + container + "/env")) {
            if (item instanceof Map<?, ?> variable && variable.containsKey("value")) {
                values.put(variable.get("name"), variable.get("value"));
            }
        }
        return values;
    }

    String command(String container) {
        return String.join(
                "|",
                ((List<?>) at(POD + container + "/command"))
                        .stream().map(String.class::cast).toList());
    }
}
