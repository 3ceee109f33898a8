package io.tenon.connect.core.stage;

import io.tenon.connect.core.config.OptionValues;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Predicts, from a connector's options alone, the topic that its chain gives to a topic. */
public final class TopicRoutes {
  private static final String FORMAT = "topic.format";

  private final List<PluginConfig> steps;

  public TopicRoutes(Map<String, String> connector) {
    steps = ChainOptions.steps(connector);
  }

  /** Returns null if the result depends on the records. */
  public @Nullable String of(String topic) {
    String routed = topic;
    for (int i = 0; i < steps.size() && routed != null; i++) {
      PluginConfig step = steps.get(i);
      String next = after(step, routed);
      boolean conditional = !OptionValues.text(step.options(), StageOptions.PREDICATE).isEmpty();
      routed = conditional && !routed.equals(next) ? null : next;
    }
    return routed;
  }

  private static @Nullable String after(PluginConfig step, String topic) {
    Map<String, String> options = step.options();
    if (step.type().endsWith("RegexRouter")) {
      Matcher matcher = Pattern.compile(options.getOrDefault("regex", "")).matcher(topic);
      return matcher.matches()
          ? matcher.replaceFirst(options.getOrDefault("replacement", ""))
          : topic;
    } else if (ChainOptions.routes(step)) {
      return null;
    }
    return options.containsKey(FORMAT)
        ? formatted(OptionValues.text(options, FORMAT), topic)
        : topic;
  }

  /** ToUpsert takes the names from each event, and Debezium's topics end with the same names. */
  private static @Nullable String formatted(String format, String topic) {
    String[] parts = topic.split("\\.", -1);
    String name = format.replace("${topic}", topic).replace("${table}", parts[parts.length - 1]);
    if (parts.length > 1) {
      String schema = parts[parts.length - 2];
      name = name.replace("${schema}", schema).replace("${database}", schema);
    }
    return name.contains("${") ? null : name;
  }
}
