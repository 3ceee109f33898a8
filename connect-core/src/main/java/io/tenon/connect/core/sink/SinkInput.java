package io.tenon.connect.core.sink;

import io.tenon.connect.core.plugin.OptionException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;

/** What Connect's own options tell of the records that a sink will get. */
public final class SinkInput {
  private static final String VALUE_CONVERTER = "value.converter";

  private final Map<String, String> submitted;
  private final Set<Class<?>> topicKeepers;

  /**
   * Reads a connector's whole configuration.
   *
   * @param topicKeepers the transforms that are known to leave a record's topic alone
   */
  public SinkInput(Map<String, String> submitted, Set<Class<?>> topicKeepers) {
    this.submitted = submitted;
    this.topicKeepers = topicKeepers;
  }

  /** The topics that records will have, or null if a pattern or a transform decides them. */
  public @Nullable List<String> topics() {
    List<String> topics = list(SinkTask.TOPICS_CONFIG);
    return topics.isEmpty() || !list("transforms").stream().allMatch(this::keepsTopic)
        ? null
        : topics;
  }

  /** Refuses a converter that would make a bad record of every good one. */
  public void checkConverter() {
    String converter = Objects.toString(submitted.get(VALUE_CONVERTER), "").strip();
    if (list("transforms").isEmpty()
        && converter.matches("(org\\.apache\\.kafka\\..*\\.)?(String|ByteArray)(Converter)?")) {
      throw new OptionException(
          VALUE_CONVERTER, "it gives values with no fields; use a converter such as JsonConverter");
    }
  }

  /** The options of each transform of this type, under the prefix that they have in the whole. */
  public Map<String, Map<String, String>> transforms(Class<?> type) {
    Map<String, Map<String, String>> found = new LinkedHashMap<>();
    for (String alias : list("transforms")) {
      String prefix = "transforms." + alias + ".";
      if (isOfType(alias, type)) {
        Map<String, String> options = new HashMap<>();
        submitted.forEach(
            (name, value) -> {
              if (name.startsWith(prefix)) {
                options.put(name.substring(prefix.length()), value);
              }
            });
        found.put(prefix, options);
      }
    }
    return found;
  }

  private boolean keepsTopic(String alias) {
    return topicKeepers.stream().anyMatch(type -> isOfType(alias, type));
  }

  private boolean isOfType(String alias, Class<?> wanted) {
    String type = Objects.toString(submitted.get("transforms." + alias + ".type"), "").strip();
    return type.equals(wanted.getName()) || type.equals(wanted.getSimpleName());
  }

  private List<String> list(String option) {
    return Stream.of(Objects.toString(submitted.get(option), "").split(","))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .toList();
  }
}
