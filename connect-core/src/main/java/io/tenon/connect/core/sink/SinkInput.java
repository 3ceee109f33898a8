package io.tenon.connect.core.sink;

import io.tenon.connect.core.plugin.OptionException;
import io.tenon.connect.core.stage.StageOptions;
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
    List<String> topics = StageOptions.aliases(submitted, SinkTask.TOPICS_CONFIG);
    return topics.isEmpty() || !transformTypes().stream().allMatch(this::keepsTopic)
        ? null
        : topics;
  }

  /** Refuses a converter that would make a bad record of every good one. */
  public void checkConverter() {
    String converter = Objects.toString(submitted.get(VALUE_CONVERTER), "").strip();
    if (transformTypes().isEmpty()
        && converter.matches("(org\\.apache\\.kafka\\..*\\.)?(String|ByteArray)(Converter)?")) {
      throw new OptionException(
          VALUE_CONVERTER, "it gives values with no fields; use a converter such as JsonConverter");
    }
  }

  private List<String> transformTypes() {
    return Stream.of("transforms", StageOptions.STAGES)
        .flatMap(
            list ->
                StageOptions.aliases(submitted, list).stream()
                    .map(alias -> StageOptions.Part.of(submitted, list, alias).type()))
        .toList();
  }

  private boolean keepsTopic(String type) {
    return topicKeepers.stream()
        .anyMatch(keeper -> type.equals(keeper.getName()) || type.equals(keeper.getSimpleName()));
  }
}
