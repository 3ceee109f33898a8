package io.tenon.connect.core.sink.config;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import java.time.Duration;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Range;

/**
 * The further options of a sink whose store only appends.
 *
 * @param generation of the versions that come from offsets
 */
public record AppendOptions(Duration linger, int generation) {
  /** The name under which a new table's columns show what its versions are like. */
  public static final String VERSION_COLUMN = "_version";

  private static final String LINGER = "linger.ms";
  private static final String GENERATION = "version.generation";

  static void define(OptionGroup group) {
    group
        .optional(
            GENERATION,
            ConfigDef.Type.INT,
            0,
            Range.between(0, Short.MAX_VALUE),
            "Raises the versions that come from Kafka, by 2 to the 48th for each step, to outrank"
                + " rows that something else has written.")
        .optional(
            LINGER,
            ConfigDef.Type.LONG,
            500L,
            Range.between(0, 3_600_000),
            "How long a record waits for others to share its insert.");
  }

  static AppendOptions of(AbstractConfig config, boolean versionsFromOffsets) {
    int generation = config.getInt(GENERATION);
    if (generation != 0 && !versionsFromOffsets) {
      throw new OptionException(
          GENERATION, "it has an effect only on upserts whose versions come from offsets");
    }
    return new AppendOptions(Duration.ofMillis(config.getLong(LINGER)), generation);
  }
}
