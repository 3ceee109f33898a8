package io.tenon.connect.core.sink.config;

import io.tenon.connect.core.changelog.Destination;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.config.UnsupportedOptions;
import io.tenon.connect.core.failure.Retrier;
import java.util.List;
import org.apache.kafka.common.config.AbstractConfig;
import org.jspecify.annotations.Nullable;

/**
 * The options that every sink has.
 *
 * @param toleratesErrors whether the connector goes on after a bad record, so that a table may have
 *     missed a change
 * @param versionField empty if there is none
 */
public record SinkOptions(
    TableRouter router,
    WritePolicy policy,
    TruncateMode truncates,
    boolean unwraps,
    ColumnFilter columns,
    boolean autoCreate,
    boolean autoEvolve,
    ColumnRenames renames,
    boolean ignoresUnknownFields,
    boolean toleratesErrors,
    boolean exactlyOnce,
    String versionField,
    int batchSize,
    long bufferBytes,
    Retrier.Policy retry,
    ValueOptions values,
    ReplayOptions replay,
    StoreOptions store) {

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

  public static final String UNWRAP = "unwrap.change.events";
  static final String BATCH_SIZE = "batch.size";
  static final String BUFFER_BYTES = "buffer.max.bytes";
  private static final UnsupportedOptions FOR_SOURCES =
      new UnsupportedOptions()
          .refuse(
              "exactly.once.support",
              "it is an option of sources; set " + GUARANTEE + "=exactly_once",
              "requested");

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
   * As {@link #of}, for the options that {@link SinkDefinition#defineForAppends} defines.
   *
   * @param databaseSeparator if a topic's name holds this text once, the part before it names the
   *     database. It may be empty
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
    WritePolicy policy = WritePolicy.of(config, appends);
    boolean keyed = policy.insertMode() != InsertMode.INSERT;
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
        policy,
        TruncateMode.of(config, policy),
        config.getBoolean(UNWRAP),
        ColumnFilter.of(config),
        config.getBoolean(AUTO_CREATE),
        config.getBoolean(AUTO_EVOLVE),
        ColumnRenames.parse(config.getString(ColumnRenames.OPTION)),
        OptionGroup.chosen(config, UNKNOWN_FIELDS, Tolerance.class) == Tolerance.IGNORE,
        OptionValues.is(config.originals(), "errors.tolerance", "all"),
        exactlyOnce,
        versionField,
        Math.max(1, config.getInt(BATCH_SIZE)),
        config.getLong(BUFFER_BYTES),
        Retrier.Policy.of(config),
        ValueOptions.of(config),
        ReplayOptions.of(config, exactlyOnce),
        appends
            ? AppendOptions.of(config, policy, exactlyOnce, versionField)
            : RowOptions.of(config, keyed, exactlyOnce, versionField));
  }

  public RowOptions rows() {
    return store.rows();
  }

  public SinkOptions withRetry(Retrier.Policy other) {
    return with(policy, other);
  }

  /**
   * The options by which a change event or a tombstone is written, if {@code insert.mode} is not
   * stated. Returns null if it is stated, or if {@code pk.mode} gives no key.
   */
  public @Nullable SinkOptions forEvents(boolean hasKey) {
    WritePolicy.OfEvents events = policy.ofEvents();
    WritePolicy other = events == null ? null : hasKey ? events.keyed() : events.keyless();
    return other == null ? null : with(other, retry);
  }

  /**
   * The options by which the rows of a source table with no key are assembled. A store that only
   * appends upserts them under ids of the sink's own. Any other store inserts them, with no
   * version.
   */
  public SinkOptions forRowsWithNoKey() {
    InsertMode mode = store.deletesByAppending() ? InsertMode.UPSERT : InsertMode.INSERT;
    WritePolicy byRow =
        new WritePolicy(mode, KeyMode.NONE, List.of(), policy.of(true, true).deletes(), null, true);
    return with(
        byRow, retry, "", store instanceof RowOptions rows ? rows.withoutVersions() : store);
  }

  private SinkOptions with(WritePolicy otherMode, Retrier.Policy other) {
    return with(otherMode, other, versionField, store);
  }

  private SinkOptions with(
      WritePolicy otherMode, Retrier.Policy other, String otherVersion, StoreOptions otherStore) {
    return new SinkOptions(
        router,
        otherMode,
        truncates,
        unwraps,
        columns,
        autoCreate,
        autoEvolve,
        renames,
        ignoresUnknownFields,
        toleratesErrors,
        exactlyOnce,
        otherVersion,
        batchSize,
        bufferBytes,
        other,
        values,
        replay,
        otherStore);
  }

  /** Whether records are written by key, as upserts or as updates. */
  public boolean upserts() {
    return insertMode() != InsertMode.INSERT;
  }

  public InsertMode insertMode() {
    return policy.insertMode();
  }

  public KeyMode keyMode() {
    return policy.keyMode();
  }

  public List<String> keyFields() {
    return policy.keyFields();
  }

  /** Whether deletes are applied. */
  public boolean deletes() {
    return policy.deletes().areApplied();
  }

  /**
   * Whether a table or a login that cannot take deletes is refused before the first delete arrives.
   */
  public boolean requiresDeletes() {
    return policy.deletes() == WritePolicy.Deletes.REQUIRED;
  }

  /** What the connector's transforms and stages are told of the sink. */
  public Destination destination() {
    if (policy.deletes() == WritePolicy.Deletes.SKIPPED) {
      return unwraps ? Destination.SKIPS_DELETES : Destination.APPENDS;
    } else if (policy.ofEvents() != null) {
      return policy.mayUpsert() ? Destination.APPLIES_CHANGE_EVENTS : Destination.APPENDS;
    } else if (!upserts() || !deletes() || !rows().functions().isEmpty()) {
      return Destination.APPENDS;
    }
    return rows().nullsAbsentFields() ? Destination.UPSERTS : Destination.PATCHES;
  }

  /**
   * Whether the version of each delete is stored, so that an older change cannot bring the row
   * back.
   */
  public boolean remembersDeletes() {
    return deletes()
        && insertMode() == InsertMode.UPSERT
        && !versionField.isEmpty()
        && !rows().deleteRetention().isZero()
        && !rows().adds();
  }

  /** Whether the sink needs the table of a {@link io.tenon.connect.core.store.VersionStore}. */
  public boolean storesVersions() {
    return remembersDeletes()
        || replay.enabled()
        || VersionField.isLogPosition(versionField)
        || VersionField.isLogTime(versionField);
  }

  /** Whether this sink deletes the row when a filter emits a tombstone or a delete event for it. */
  boolean appliesTombstones() {
    boolean hasVersion =
        !store.deletesByAppending()
            || versionField.isEmpty()
            || VersionField.isOutsideValue(versionField)
            || VersionField.isInEnvelope(versionField);
    return policy.of(false, true).deletes().areApplied() && hasVersion;
  }
}
