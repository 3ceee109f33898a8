package io.tenon.connect.core.sink.config;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.sink.config.SinkOptions.InsertMode;
import io.tenon.connect.core.sink.config.SinkOptions.KeyMode;
import io.tenon.connect.core.stage.ChainOptions;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.config.AbstractConfig;
import org.jspecify.annotations.Nullable;

/**
 * How records are written: {@code insert.mode}, {@code pk.mode}, {@code pk.fields} and {@code
 * delete.enabled}, with the defaults that each option gives the others.
 *
 * @param ofEvents the policies for change events and tombstones, or null if this policy holds for
 *     them too
 * @param implied whether this is one of the policies in another's {@code ofEvents}
 */
public record WritePolicy(
    InsertMode insertMode,
    KeyMode keyMode,
    List<String> keyFields,
    Deletes deletes,
    @Nullable OfEvents ofEvents,
    boolean implied) {

  private static final List<String> COORDINATES =
      List.of("__connect_topic", "__connect_partition", "__connect_offset");

  /** What becomes of a delete event or a tombstone. */
  public enum Deletes {
    /** A table or a login that cannot take deletes is refused. */
    REQUIRED,

    /** A delete that its table cannot take is a bad record. The topic may never have a delete. */
    WHERE_POSSIBLE,
    SKIPPED,

    /** Every delete is a bad record. */
    REFUSED;

    public boolean areApplied() {
      return this == REQUIRED || this == WHERE_POSSIBLE;
    }
  }

  /**
   * The policies for records that have a key and for records that have none. Both are null if
   * {@code pk.mode} rules out writing by key.
   */
  record OfEvents(@Nullable WritePolicy keyed, @Nullable WritePolicy keyless) {}

  /** Throws {@link OptionException} for options that contradict one another. */
  static WritePolicy of(AbstractConfig config, boolean appends) {
    KeyMode stated =
        config.getString(SinkOptions.PK_MODE) == null
            ? null
            : OptionGroup.chosen(config, SinkOptions.PK_MODE, KeyMode.class);
    InsertMode insertMode = insertMode(config, stated);
    if (insertMode == null) {
      return byRecord(config, stated, appends);
    }
    boolean keyed = insertMode != InsertMode.INSERT;
    KeyMode keyMode = Objects.requireNonNullElse(stated, keyed ? KeyMode.RECORD_KEY : KeyMode.NONE);
    if (keyed && keyMode == KeyMode.NONE) {
      throw new OptionException(
          SinkOptions.PK_MODE, "an upsert needs a key; use record_key, record_value or kafka");
    }
    Deletes deletes = deletes(config, insertMode, keyMode, appends);
    return new WritePolicy(insertMode, keyMode, keyFields(config, keyMode), deletes, null, false);
  }

  /** Whether a record of this kind is written by one of the policies in {@link #ofEvents}. */
  public boolean appliesByKey(boolean isEvent, boolean isDelete) {
    return ofEvents != null && (isEvent || (isDelete && !deletes.areApplied()));
  }

  /** The policy for a record of this kind that has a key. */
  public WritePolicy of(boolean isEvent, boolean isDelete) {
    WritePolicy keyed = ofEvents == null ? null : ofEvents.keyed;
    return keyed != null && appliesByKey(isEvent, isDelete) ? keyed : this;
  }

  /** Whether any record may be written by its key. */
  public boolean mayUpsert() {
    return insertMode != InsertMode.INSERT || (ofEvents != null && ofEvents.keyed != null);
  }

  /** Whether a change event whose key cannot be read is keyed by its row. */
  public boolean fallsBackOnRow() {
    return ofEvents != null && !Objects.equals(ofEvents.keyed, ofEvents.keyless);
  }

  /** Whether a change event with no key may be applied to a table with none, by its whole row. */
  public boolean appliesByRow() {
    WritePolicy events = of(true, false);
    return events.insertMode == InsertMode.UPSERT
        && events.keyMode == KeyMode.RECORD_KEY
        && events.keyFields.isEmpty();
  }

  /** Returns null if the kind of each record decides. */
  private static @Nullable InsertMode insertMode(AbstractConfig config, @Nullable KeyMode keyMode) {
    if (config.getString(SinkOptions.INSERT_MODE) != null) {
      return OptionGroup.chosen(config, SinkOptions.INSERT_MODE, InsertMode.class);
    } else if (!config.getBoolean(SinkOptions.UNWRAP)) {
      return InsertMode.INSERT;
    }
    boolean onlyChanges =
        ChainOptions.unwrapsEvents(OptionValues.submitted(config))
            || !config.getString(SinkOptions.VERSION_FIELD).isEmpty();
    return onlyChanges && findsRows(keyMode) ? InsertMode.UPSERT : null;
  }

  /** Plain records are inserted, and change events are applied by key. */
  private static WritePolicy byRecord(
      AbstractConfig config, @Nullable KeyMode stated, boolean appends) {
    Boolean asked = config.getBoolean(SinkOptions.DELETE_ENABLED);
    KeyMode keyMode = Objects.requireNonNullElse(stated, KeyMode.NONE);
    Deletes deletes = Boolean.FALSE.equals(asked) ? Deletes.SKIPPED : Deletes.REFUSED;
    // A record's place in Kafka is a key that no other record has, so every event adds a row.
    OfEvents events = stated == KeyMode.KAFKA ? null : new OfEvents(null, null);
    if (findsRows(stated)) {
      events =
          new OfEvents(
              ofEvents(config, Objects.requireNonNullElse(stated, KeyMode.RECORD_KEY)),
              ofEvents(config, Objects.requireNonNullElse(stated, KeyMode.RECORD_VALUE)));
    }
    if (Boolean.TRUE.equals(asked) && (!findsRows(stated) || (stated != null && !appends))) {
      // A tombstone then deletes inserted rows too, by a key that need not be unique.
      deletes = deletes(config, InsertMode.INSERT, keyMode, appends);
    }
    return new WritePolicy(
        InsertMode.INSERT, keyMode, keyFields(config, keyMode), deletes, events, false);
  }

  private static WritePolicy ofEvents(AbstractConfig config, KeyMode keyMode) {
    Boolean asked = config.getBoolean(SinkOptions.DELETE_ENABLED);
    Deletes deletes =
        asked == null ? Deletes.WHERE_POSSIBLE : asked ? Deletes.REQUIRED : Deletes.SKIPPED;
    return new WritePolicy(
        InsertMode.UPSERT, keyMode, keyFields(config, keyMode), deletes, null, true);
  }

  private static Deletes deletes(
      AbstractConfig config, InsertMode insertMode, KeyMode keyMode, boolean appends) {
    Boolean asked = config.getBoolean(SinkOptions.DELETE_ENABLED);
    if (asked == null) {
      if (insertMode == InsertMode.UPSERT && findsRows(keyMode)) {
        return keyMode == KeyMode.RECORD_KEY ? Deletes.REQUIRED : Deletes.WHERE_POSSIBLE;
      }
      return insertMode == InsertMode.INSERT ? Deletes.SKIPPED : Deletes.REFUSED;
    } else if (!asked) {
      return Deletes.SKIPPED;
    } else if (appends && insertMode != InsertMode.UPSERT) {
      throw new OptionException(
          SinkOptions.DELETE_ENABLED,
          "a delete is a row of a newer version; set insert.mode=upsert");
    } else if (!findsRows(keyMode)) {
      throw new OptionException(
          SinkOptions.DELETE_ENABLED, "a tombstone has only its key; set pk.mode=record_key");
    }
    return Deletes.REQUIRED;
  }

  /**
   * Whether this key mode identifies the row that an earlier record wrote. Null stands for the
   * default mode, which does.
   */
  private static boolean findsRows(@Nullable KeyMode mode) {
    return mode != KeyMode.NONE && mode != KeyMode.KAFKA;
  }

  private static List<String> keyFields(AbstractConfig config, KeyMode mode) {
    List<String> fields =
        config.getList(SinkOptions.PK_FIELDS).stream()
            .filter(name -> !name.isEmpty())
            .distinct()
            .toList();
    if (mode == KeyMode.NONE) {
      return List.of();
    } else if (mode != KeyMode.KAFKA || fields.size() == COORDINATES.size()) {
      return fields;
    } else if (!fields.isEmpty()) {
      throw new OptionException(
          SinkOptions.PK_FIELDS,
          "pk.mode=kafka takes three names: for the topic, the partition and the offset");
    }
    return COORDINATES;
  }
}
