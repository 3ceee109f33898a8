package io.tenon.connect.core.stage;

import io.tenon.connect.core.plugin.OptionGroup;
import org.apache.kafka.common.config.AbstractConfig;

/** What becomes of a record that a transform filters out. */
public enum OnFiltered {
  DROP,
  TOMBSTONE;

  public static final String OPTION = "on.filtered";

  /** The filter is named as in "an inner join". */
  public static void define(OptionGroup group, String filter) {
    group.choice(
        OPTION,
        OnFiltered.class,
        DROP,
        "What becomes of a record that "
            + filter
            + " filters out. A tombstone takes a row that stops matching out of the target table.");
  }

  public static OnFiltered of(AbstractConfig config) {
    return OptionGroup.chosen(config, OPTION, OnFiltered.class);
  }
}
