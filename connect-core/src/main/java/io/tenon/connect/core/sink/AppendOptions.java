package io.tenon.connect.core.sink;

import io.tenon.connect.core.plugin.OptionException;
import io.tenon.connect.core.plugin.OptionGroup;
import io.tenon.connect.core.record.FieldPath;
import java.time.Duration;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Range;

/**
 * The further options of a sink whose store only appends.
 *
 * @param versionField empty if versions come from offsets
 */
public record AppendOptions(
    Duration linger, boolean exactlyOnce, String versionField, int generation) {
  public static final String GUARANTEE = "delivery.guarantee";
  public static final String VERSION_FIELD = "version.field";
  public static final String LINGER = "linger.ms";
  private static final String GENERATION = "version.generation";

  private enum Guarantee {
    AT_LEAST_ONCE,
    EXACTLY_ONCE
  }

  static void define(OptionGroup group) {
    group
        .choice(
            GUARANTEE,
            Guarantee.class,
            Guarantee.AT_LEAST_ONCE,
            "Whether a crash may repeat inserted rows. An upsert is harmless to repeat.")
        .optional(
            VERSION_FIELD,
            ConfigDef.Type.STRING,
            "",
            OptionGroup.parsedBy(
                text -> {
                  if (!text.isEmpty()) {
                    FieldPath.parse(text);
                  }
                }),
            "The path of the value that orders a key's upserts, or `source` for a change event's"
                + " place in its database's log. By default the offset.")
        .optional(
            GENERATION,
            ConfigDef.Type.INT,
            0,
            Range.between(0, Short.MAX_VALUE),
            "Raises versions that come from offsets above all those of lower generations. Add one"
                + " when the topic is re-created or gains partitions.")
        .optional(
            LINGER,
            ConfigDef.Type.LONG,
            500L,
            Range.between(0, 3_600_000),
            "How long a record waits for others to share its insert.");
  }

  static AppendOptions of(AbstractConfig config, boolean upserts) {
    String versionField = config.getString(VERSION_FIELD);
    int generation = config.getInt(GENERATION);
    if (!upserts && !versionField.isEmpty()) {
      throw new OptionException(
          VERSION_FIELD, "it has no effect on inserts; set insert.mode=upsert");
    } else if (generation != 0 && !(upserts && versionField.isEmpty())) {
      throw new OptionException(
          GENERATION, "it has an effect only on upserts whose versions come from offsets");
    }
    return new AppendOptions(
        Duration.ofMillis(config.getLong(LINGER)),
        OptionGroup.chosen(config, GUARANTEE, Guarantee.class) == Guarantee.EXACTLY_ONCE,
        versionField,
        generation);
  }
}
