package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.Retry;
import io.tenon.connect.core.plugin.OptionException;
import io.tenon.connect.core.plugin.OptionGroup;
import io.tenon.connect.core.plugin.Refusals;
import java.util.List;
import org.apache.kafka.common.config.AbstractConfig;
import org.jspecify.annotations.Nullable;

/**
 * The options that every sink has.
 *
 * @param versionField empty if there is none
 * @param appends null unless the sink's store only appends
 */
public record SinkOptions(
    TableRouter router,
    InsertMode insertMode,
    KeyMode keyMode,
    List<String> keyFields,
    boolean deletes,
    ColumnFilter columns,
    boolean autoCreate,
    boolean autoEvolve,
    boolean ignoresUnknownFields,
    boolean exactlyOnce,
    String versionField,
    int batchSize,
    long bufferBytes,
    Retry.Policy retry,
    ValueOptions values,
    RowOptions rows,
    @Nullable AppendOptions appends) {

  public static final String TABLE_NAME_FORMAT = "table.name.format";
  public static final String TABLE_MAPPING = "table.mapping";
  public static final String PK_FIELDS = "pk.fields";

  public static final String INSERT_MODE = "insert.mode";
  public static final String PK_MODE = "pk.mode";
  public static final String DELETE_ENABLED = "delete.enabled";
  public static final String AUTO_CREATE = "auto.create";
  public static final String AUTO_EVOLVE = "auto.evolve";
  public static final String GUARANTEE = "delivery.guarantee";
  public static final String VERSION_FIELD = "version.field";
  public static final String UNKNOWN_FIELDS = "unknown.fields";

  static final String BATCH_SIZE = "batch.size";
  static final String BUFFER_BYTES = "buffer.max.bytes";
  private static final Refusals FOR_SOURCES =
      new Refusals()
          .refuse(
              "exactly.once.support",
              "it is an option of sources; set " + GUARANTEE + "=exactly_once",
              "requested");
  private static final List<String> COORDINATES =
      List.of("__connect_topic", "__connect_partition", "__connect_offset");

  /** How a row is written. */
  public enum InsertMode {
    INSERT,
    UPSERT,
    UPDATE
  }

  /** Where a row's key comes from. */
  public enum KeyMode {
    NONE,
    RECORD_KEY,
    RECORD_VALUE,
    KAFKA
  }

  enum Guarantee {
    AT_LEAST_ONCE,
    EXACTLY_ONCE
  }

  enum Tolerance {
    FAIL,
    IGNORE
  }

  /** Throws {@link OptionException} for options that contradict one another. */
  public static SinkOptions of(AbstractConfig config) {
    return of(
        config,
        new TableRouter(
            config.getString(TABLE_NAME_FORMAT), config.getString(TABLE_MAPPING), true, ""),
        false);
  }

  /**
   * As {@link #of}, of the options of {@link SinkDefinition#defineForAppends}.
   *
   * @param databaseSeparator if it is not empty, a topic that holds it once names a database before
   *     it
   */
  public static SinkOptions forAppends(AbstractConfig config, String databaseSeparator) {
    return of(
        config,
        new TableRouter(
            config.getString(TABLE_NAME_FORMAT),
            config.getString(TABLE_MAPPING),
            false,
            databaseSeparator),
        true);
  }

  private static SinkOptions of(AbstractConfig config, TableRouter router, boolean appends) {
    InsertMode insertMode = OptionGroup.chosen(config, INSERT_MODE, InsertMode.class);
    boolean keyed = insertMode != InsertMode.INSERT;
    KeyMode keyMode = keyMode(config, keyed);
    boolean exactlyOnce =
        OptionGroup.chosen(config, GUARANTEE, Guarantee.class) == Guarantee.EXACTLY_ONCE;
    if (!exactlyOnce) {
      FOR_SOURCES.enforce(config.originals());
    }
    String versionField = config.getString(VERSION_FIELD);
    if (!keyed && !versionField.isEmpty()) {
      throw new OptionException(
          VERSION_FIELD, "it has no effect on inserts; set insert.mode=upsert");
    }
    return new SinkOptions(
        router,
        insertMode,
        keyMode,
        keyFields(config, keyMode),
        deletes(config, insertMode == InsertMode.UPSERT, keyMode, appends),
        ColumnFilter.of(config),
        config.getBoolean(AUTO_CREATE),
        config.getBoolean(AUTO_EVOLVE),
        OptionGroup.chosen(config, UNKNOWN_FIELDS, Tolerance.class) == Tolerance.IGNORE,
        exactlyOnce,
        versionField,
        Math.max(1, config.getInt(BATCH_SIZE)),
        config.getLong(BUFFER_BYTES),
        Retry.Policy.of(config),
        ValueOptions.of(config),
        appends ? RowOptions.WHOLE_ROWS : RowOptions.of(config, keyed, exactlyOnce, versionField),
        appends ? AppendOptions.of(config, keyed && versionField.isEmpty()) : null);
  }

  public SinkOptions withRetry(Retry.Policy other) {
    return new SinkOptions(
        router,
        insertMode,
        keyMode,
        keyFields,
        deletes,
        columns,
        autoCreate,
        autoEvolve,
        ignoresUnknownFields,
        exactlyOnce,
        versionField,
        batchSize,
        bufferBytes,
        other,
        values,
        rows,
        appends);
  }

  /**
   * Whether each insert is claimed in an intent first. Upserts need none: a repeat changes nothing.
   */
  public boolean keepsIntents() {
    return appends != null && exactlyOnce && !upserts();
  }

  /** Whether the database keeps state for each consumed partition. */
  public boolean keepsState() {
    return exactlyOnce && (appends == null || keepsIntents() || versionsFromKafka());
  }

  /** Whether an upsert's version comes from its record's place in Kafka. */
  public boolean versionsFromKafka() {
    return appends != null && upserts() && versionField.isEmpty();
  }

  /** Whether the table depends on the order in which a key's changes are written. */
  boolean dependsOnOrder() {
    return appends == null && (upserts() || deletes) && versionField.isEmpty();
  }

  /** Whether records are written by key, as upserts or as updates. */
  public boolean upserts() {
    return insertMode != InsertMode.INSERT;
  }

  /** Whether the versions of deleted rows are stored, so that older changes lose to them. */
  public boolean remembersDeletes() {
    return deletes
        && insertMode == InsertMode.UPSERT
        && !versionField.isEmpty()
        && !rows.deleteRetention().isZero()
        && !rows.adds();
  }

  /** Whether the sink needs the table of a {@link io.tenon.connect.core.table.VersionStore}. */
  public boolean storesVersions() {
    return remembersDeletes()
        || VersionField.isLogPosition(versionField)
        || VersionField.isLogTime(versionField);
  }

  boolean appliesTombstones() {
    boolean needsNoVersion =
        versionField.isEmpty()
            || (appends == null && !new VersionField(versionField).skipsTombstones());
    return deletes
        && keyMode == KeyMode.RECORD_KEY
        && (needsNoVersion || VersionField.isOutsideValue(versionField));
  }

  private static boolean deletes(
      AbstractConfig config, boolean upsert, KeyMode keyMode, boolean appends) {
    Boolean asked = config.getBoolean(DELETE_ENABLED);
    if (asked == null) {
      return upsert && keyMode == KeyMode.RECORD_KEY;
    } else if (asked && appends && !upsert) {
      throw new OptionException(
          DELETE_ENABLED, "a delete is a row of a newer version; set insert.mode=upsert");
    } else if (asked
        && keyMode != KeyMode.RECORD_KEY
        && !(appends && keyMode == KeyMode.RECORD_VALUE)) {
      throw new OptionException(
          DELETE_ENABLED, "a tombstone has only its key; set pk.mode=record_key");
    }
    return asked;
  }

  private static KeyMode keyMode(AbstractConfig config, boolean upsert) {
    if (config.getString(PK_MODE) == null) {
      return upsert ? KeyMode.RECORD_KEY : KeyMode.NONE;
    }
    KeyMode mode = OptionGroup.chosen(config, PK_MODE, KeyMode.class);
    if (upsert && mode == KeyMode.NONE) {
      throw new OptionException(
          PK_MODE, "an upsert needs a key; use record_key, record_value or kafka");
    }
    return mode;
  }

  private static List<String> keyFields(AbstractConfig config, KeyMode mode) {
    List<String> fields = names(config, PK_FIELDS);
    if (mode == KeyMode.NONE) {
      return List.of();
    }
    if (mode != KeyMode.KAFKA || fields.size() == COORDINATES.size()) {
      return fields;
    }
    if (!fields.isEmpty()) {
      throw new OptionException(
          PK_FIELDS,
          "pk.mode=kafka takes three names: for the topic, the partition and the offset");
    }
    return COORDINATES;
  }

  private static List<String> names(AbstractConfig config, String option) {
    return config.getList(option).stream().filter(name -> !name.isEmpty()).distinct().toList();
  }
}
