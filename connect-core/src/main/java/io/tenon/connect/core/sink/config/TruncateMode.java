package io.tenon.connect.core.sink.config;

import io.tenon.connect.core.config.OptionGroup;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** What becomes of a truncate event, according to {@code truncate.enabled}. */
public enum TruncateMode {
  APPLIED,
  /** It is applied if the table is known to hold only the truncated table's rows. */
  WHERE_CERTAIN,
  SKIPPED;

  public static final String OPTION = "truncate.enabled";

  static void define(OptionGroup group) {
    group.optional(
        OPTION,
        ConfigDef.Type.BOOLEAN,
        null,
        "Whether a truncate event removes all the table's rows, or is skipped and counted. By"
            + " default it is skipped where deletes are, and stops the task if the table may hold"
            + " the rows of other source tables.");
  }

  static TruncateMode of(AbstractConfig config, WritePolicy policy) {
    Boolean asked = config.getBoolean(OPTION);
    if (!config.getBoolean(SinkOptions.UNWRAP)) {
      return SKIPPED;
    } else if (asked != null) {
      return asked ? APPLIED : SKIPPED;
    }
    return policy.of(true, true).deletes() == WritePolicy.Deletes.SKIPPED ? SKIPPED : WHERE_CERTAIN;
  }
}
