package io.tenon.connect.core.sink.config;

import io.tenon.connect.core.changelog.OnFiltered;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.config.Spelling;
import io.tenon.connect.core.stage.ChainOptions;
import io.tenon.connect.core.stage.PluginConfig;
import io.tenon.connect.core.stage.StageOptions;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.EpochUnit;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;

/** What Connect's own options tell of the records that a sink will get. */
public final class InputSettings {
  private static final String VALUE_CONVERTER = "value.converter";

  private final Map<String, String> submitted;

  /** Reads a connector's whole configuration. */
  public InputSettings(Map<String, String> submitted) {
    this.submitted = submitted;
  }

  /**
   * The topics that records will have, or null if a pattern, a transform or the records of a replay
   * decide them.
   */
  public @Nullable List<String> topics() {
    List<String> topics = StageOptions.aliases(submitted, SinkTask.TOPICS_CONFIG);
    return topics.isEmpty()
            || ReplayOptions.isAskedBy(submitted)
            || !transforms().stream().allMatch(PluginConfig::keepsTopic)
        ? null
        : topics;
  }

  /** Refuses a converter that would make a bad record of every good one. */
  public void checkConverter() {
    String converter = OptionValues.text(submitted, VALUE_CONVERTER);
    if (transforms().isEmpty()
        && converter.matches("(org\\.apache\\.kafka\\..*\\.)?(String|ByteArray)(Converter)?")) {
      throw new OptionException(
          VALUE_CONVERTER, "it gives values with no fields; use a converter such as JsonConverter");
    }
  }

  /** Refuses a filter whose tombstones would leave their rows in the table. */
  public void checkTombstones(SinkOptions sink) {
    for (PluginConfig part : transforms()) {
      if (part.options().getOrDefault(OnFiltered.OPTION, "").strip().equalsIgnoreCase("tombstone")
          && !sink.appliesTombstones()) {
        throw new OptionException(
            part.prefix() + OnFiltered.OPTION,
            "this sink would not delete the row; it needs a key with deletes on, and"
                + " no version from the value");
      }
    }
  }

  /** Refuses a version in the envelope, if a step takes every row out of its envelope. */
  public void checkVersion(String path) {
    for (PluginConfig part : transforms()) {
      if (VersionField.isInEnvelope(path)
          && flattensEvents(part)
          && OptionValues.text(part.options(), "predicate").isEmpty()
          && !OptionValues.is(part.options(), "position.field", path)) {
        throw new OptionException(
            SinkOptions.VERSION_FIELD,
            "%s is in the change event's envelope, which the step %s takes away; remove that step,"
                    .formatted(path, part.alias())
                + " since the sink reads Debezium's events itself, or name a field of the row");
      }
    }
  }

  /** Whether every table is known at submission, given these {@link #topics}. */
  public boolean namesAllTables(@Nullable List<String> topics) {
    String format = OptionValues.text(submitted, SinkOptions.TABLE_NAME_FORMAT);
    return topics != null || (!format.isEmpty() && !format.contains("${"));
  }

  /**
   * Refuses a unit for a column that is not among those of the sink's tables. If more columns may
   * come, only a near miss is refused.
   */
  public void checkUnits(List<String> columns, boolean mayGrow) {
    EpochUnit units = EpochUnit.parse(OptionValues.text(submitted, EpochUnit.OPTION));
    for (String name : units.namedColumns()) {
      String hint = Spelling.suggestion(name, columns);
      if (columns.stream().noneMatch(name::equalsIgnoreCase) && !(mayGrow && hint.isEmpty())) {
        throw new OptionException(
            EpochUnit.OPTION, "no table of this sink has a column " + Names.quote(name) + hint);
      }
    }
  }

  /** Whether a step turns change events into plain rows. */
  static boolean flattensEvents(PluginConfig step) {
    return step.type().matches("(.*\\.)?(ToUpsert|ExtractNewRecordState)");
  }

  List<PluginConfig> transforms() {
    return ChainOptions.steps(submitted);
  }
}
