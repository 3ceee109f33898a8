package io.tenon.connect.core.sink.config;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import java.time.Duration;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Range;

/**
 * The options of a sink whose store only appends rows.
 *
 * @param generation the high bits of the versions that come from Kafka
 * @param keepsIntents whether an intent is stored before each insert. An upsert is idempotent and
 *     needs no intent
 * @param versionsFromKafka whether an upsert's version comes from its record's position in Kafka
 * @param keepsState whether the database keeps state for each consumed partition
 */
public record AppendOptions(
    Duration linger,
    int generation,
    boolean keepsIntents,
    boolean versionsFromKafka,
    boolean keepsState)
    implements StoreOptions {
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

  static AppendOptions of(
      AbstractConfig config, WritePolicy policy, boolean exactlyOnce, String versionField) {
    boolean upserts = policy.insertMode() != SinkOptions.InsertMode.INSERT;
    int generation = config.getInt(GENERATION);
    if (generation != 0 && !((upserts || policy.ofEvents() != null) && versionField.isEmpty())) {
      throw new OptionException(
          GENERATION, "it has an effect only on upserts whose versions come from offsets");
    }
    boolean versionsFromKafka = policy.mayUpsert() && versionField.isEmpty();
    return new AppendOptions(
        Duration.ofMillis(config.getLong(LINGER)),
        generation,
        exactlyOnce && !upserts,
        versionsFromKafka,
        exactlyOnce && (!upserts || versionsFromKafka));
  }

  @Override
  public RowOptions rows() {
    return RowOptions.WHOLE_ROWS;
  }

  @Override
  public String versionColumn() {
    return VERSION_COLUMN;
  }

  @Override
  public boolean deletesByAppending() {
    return true;
  }

  /** ClickHouse's own connector takes JSON as text, so its users' converters give strings. */
  @Override
  public boolean parsesJsonText() {
    return true;
  }
}
