package io.tenon.connect.core.sink;

import io.tenon.connect.core.changelog.OnFiltered;
import io.tenon.connect.core.plugin.OptionException;
import io.tenon.connect.core.stage.StageOptions;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;

/** What Connect's own options tell of the records that a sink will get. */
public final class SinkInput {
  private static final String VALUE_CONVERTER = "value.converter";

  private final Map<String, String> submitted;

  /** Reads a connector's whole configuration. */
  public SinkInput(Map<String, String> submitted) {
    this.submitted = submitted;
  }

  /** The topics that records will have, or null if a pattern or a transform decides them. */
  public @Nullable List<String> topics() {
    List<String> topics = StageOptions.aliases(submitted, SinkTask.TOPICS_CONFIG);
    return topics.isEmpty() || !transforms().stream().allMatch(StageOptions.Part::keepsTopic)
        ? null
        : topics;
  }

  /** Refuses a converter that would make a bad record of every good one. */
  public void checkConverter() {
    String converter = Objects.toString(submitted.get(VALUE_CONVERTER), "").strip();
    if (transforms().isEmpty()
        && converter.matches("(org\\.apache\\.kafka\\..*\\.)?(String|ByteArray)(Converter)?")) {
      throw new OptionException(
          VALUE_CONVERTER, "it gives values with no fields; use a converter such as JsonConverter");
    }
  }

  /** Refuses a filter whose tombstones would leave their rows in the table. */
  void checkTombstones(SinkOptions sink) {
    for (StageOptions.Part part : transforms()) {
      if (part.options().getOrDefault(OnFiltered.OPTION, "").strip().equalsIgnoreCase("tombstone")
          && !sink.appliesTombstones()) {
        throw new OptionException(
            part.prefix() + OnFiltered.OPTION,
            "this sink would not delete the row; it needs a key with deletes on, and"
                + " no version from the value");
      }
    }
  }

  List<StageOptions.Part> transforms() {
    return Stream.of("transforms", StageOptions.STAGES)
        .flatMap(
            list ->
                StageOptions.aliases(submitted, list).stream()
                    .map(alias -> StageOptions.Part.of(submitted, list, alias)))
        .toList();
  }
}
