package io.tenon.connect.transforms.lookup.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.cdc.UnavailableValue;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.format.MessageFormat;
import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Keys;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.transforms.lookup.config.TopicLookupOptions;
import io.tenon.connect.transforms.lookup.config.TopicTableOptions;
import io.tenon.connect.transforms.lookup.store.KeyValueStore;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a table's records into changes to its store. For use by one thread. */
public final class RowWriter {
  private static final Logger LOG = LoggerFactory.getLogger(RowWriter.class);
  private static final int SKIPS_LOGGED = 20;

  public final ObservedColumns observedColumns;
  public final MovedKeys movedKeys;
  public boolean severalPartitions;
  public long rows;
  public long latestTime;
  public boolean indexed;

  private final TopicTableOptions options;
  private final RowDecoder decoder;
  private final KeyValueStore store;
  private final LongAdder skipped;
  private final Clock clock;
  private final SchemaPlans<Coercion> parts =
      new SchemaPlans<>(schema -> Keys.encoding(schema).from(schema));
  private final Coercion schemalessPart = Keys.encoding(null).from(null);
  private Map<ByteBuffer, byte @Nullable []> changes = new HashMap<>();
  private int samplesWritten;

  /** Resumes from the store's contents at this checkpoint. */
  public RowWriter(
      TopicTableOptions options,
      RowDecoder decoder,
      KeyValueStore store,
      Checkpoint start,
      LongAdder skipped,
      Clock clock) {
    this.options = options;
    this.decoder = decoder;
    this.store = store;
    this.skipped = skipped;
    this.clock = clock;
    movedKeys = new MovedKeys(store, clock);
    try {
      observedColumns =
          new ObservedColumns(decoder, options.joinColumns(), Checkpoint.readSamples(store));
    } catch (DataException e) {
      throw new KeyValueStore.InvalidStoreException(
          "its rows can no longer be decoded: " + e.getMessage());
    }
    if (start.format() == 1 && observedColumns.hasNestedKeys(decoder)) {
      throw new KeyValueStore.InvalidStoreException(
          "its format has the version 1, in which a key with an array or an object is its JSON");
    }
    samplesWritten = observedColumns.samples().size();
    rows = start.rows();
    latestTime = start.latestTime();
    indexed = start.indexed();
  }

  public void add(ConsumerRecord<byte[], byte[]> record) {
    byte[] id = null;
    try {
      if (record.key() == null) {
        throw new BadRecordException("it has no key");
      }
      StoredRow row = StoredRow.of(record);
      RecordColumns key = decoder.key(row);
      if (key.data() == null) {
        throw new BadRecordException("its key is null");
      }
      boolean direct =
          key.columns().size() == options.joinColumns().size()
              && options.joinColumns().stream().allMatch(key::has);
      byte[] wholeKey = direct ? joinKey(key, key) : primaryKey(key, record.key());
      if (wholeKey == null) {
        skip(record, "a column of its key is null, which no record can match");
        return;
      }
      id =
          StoreKeySchema.id(
              direct ? StoreKeySchema.BY_JOIN_KEY : StoreKeySchema.BY_PRIMARY_KEY, wholeKey);
      RecordColumns value = record.value() == null ? null : decoder.value(row);
      if (value == null || value.data() == null) {
        put(id, record, null);
      } else {
        byte[] indexKey = direct ? null : joinKey(key, value);
        observedColumns.observe(record.timestamp(), row, key, value);
        put(id, record, indexKey == null ? row : row.indexedUnder(indexKey));
      }
    } catch (DataException e) {
      if (!options.skipsBadRows()) {
        throw new MisconfigurationException(
            "the table's record "
                + position(record)
                + ": "
                + e.getMessage()
                + "; check key.format and value.format, or set "
                + TopicLookupOptions.ON_BAD_ROW
                + "=skip");
      }
      skip(record, String.valueOf(e.getMessage()));
      if (id != null) {
        put(id, record, null);
      }
    }
  }

  /** Removes a row or a version, and its entry in the index. */
  public void remove(byte[] key) {
    replace(key, stored(key), null, null);
  }

  /** Removes the entry that {@link MovedKeys} keeps for a tombstone. */
  public void removeTombstone(byte[] tombstone) {
    changes.put(ByteBuffer.wrap(tombstone), null);
  }

  public boolean hasChanges() {
    return !changes.isEmpty();
  }

  /**
   * Returns the changes since the last call. The caller must write them to the store before it adds
   * another record.
   */
  public Map<ByteBuffer, byte @Nullable []> drain() {
    Map<ByteBuffer, byte @Nullable []> drained = changes;
    changes = new HashMap<>();
    if (observedColumns.samples().size() > samplesWritten) {
      Checkpoint.addSamples(observedColumns.samples(), drained);
      samplesWritten = observedColumns.samples().size();
    }
    return drained;
  }

  private void put(byte[] id, ConsumerRecord<?, ?> record, @Nullable StoredRow row) {
    // Capped at the clock, or one timestamp in the future would expire the whole history.
    latestTime = Math.max(latestTime, Math.min(record.timestamp(), clock.millis()));
    byte[] key =
        options.keepsHistory()
            ? StoreKeySchema.version(id, record.timestamp())
            : StoreKeySchema.row(id);
    byte[] old = stored(key);
    byte[] former = formerOrigin(id, old);
    if (former != null && !MovedKeys.follows(record, former)) {
      return;
    } else if (row != null) {
      replace(key, old, row.bytes(), row);
    } else if (options.keepsHistory()) {
      replace(key, old, StoredRow.EMPTY, null);
    } else {
      replace(key, old, null, null);
      if (severalPartitions) {
        changes.put(ByteBuffer.wrap(StoreKeySchema.tombstone(id)), movedKeys.addTombstone(record));
      }
    }
  }

  /**
   * Returns the origin of the stored row, or of the tombstone that deleted the row. It is null if
   * there is neither, or if the topic has only one partition.
   */
  private byte @Nullable [] formerOrigin(byte[] id, byte @Nullable [] old) {
    if (!severalPartitions) {
      return null;
    } else if (old != null && old.length > 0) {
      return StoredRow.read(old).origin();
    }
    return movedKeys.holdsTombstones() ? stored(StoreKeySchema.tombstone(id)) : null;
  }

  private byte @Nullable [] stored(byte[] key) {
    ByteBuffer name = ByteBuffer.wrap(key);
    return changes.containsKey(name) ? changes.get(name) : store.get(key);
  }

  private void replace(
      byte[] key, byte @Nullable [] old, byte @Nullable [] stored, @Nullable StoredRow row) {
    if (old != null && old.length > 0) {
      rows--;
      byte[] oldKey = indexed ? StoredRow.read(old).indexKey() : StoredRow.EMPTY;
      if (oldKey.length > 0) {
        changes.put(ByteBuffer.wrap(StoreKeySchema.index(oldKey, key)), null);
      }
    }
    changes.put(ByteBuffer.wrap(key), stored);
    rows += row == null ? 0 : 1;
    if (row != null && row.indexKey().length > 0) {
      changes.put(ByteBuffer.wrap(StoreKeySchema.index(row.indexKey(), key)), StoredRow.EMPTY);
      indexed = true;
    }
  }

  /** Returns the encoded join key, or null if any of its columns is null. */
  private byte @Nullable [] joinKey(RecordColumns key, RecordColumns value) {
    List<String> names = options.joinColumns();
    Object[] bytes = new Object[names.size()];
    for (int i = 0; i < bytes.length; i++) {
      SchemaAndValue column = RecordColumns.holderOf(names.get(i), key, value).get(names.get(i));
      if (column.value() == null) {
        return null;
      } else if (UnavailableValue.is(column.value())) {
        throw new BadRecordException(
            "column " + Names.quote(names.get(i)) + ": " + UnavailableValue.PROBLEM);
      }
      bytes[i] = part(column);
    }
    return KeyBytes.join(bytes, bytes.length);
  }

  /**
   * Encodes the record's whole key. The columns are sorted by name, since the order of a map's
   * entries may differ between records.
   */
  private byte[] primaryKey(RecordColumns key, byte[] message) {
    List<Object> bytes = new ArrayList<>();
    if (options.keys().name() == MessageFormat.NONE) {
      // A key that is not read still tells the rows apart, as it does for compaction.
      bytes.add(message);
    }
    for (String name : key.columns().stream().map(Field::name).sorted().toList()) {
      SchemaAndValue column = key.get(name);
      if (column.value() != null) {
        bytes.add(name.getBytes(UTF_8));
        bytes.add(
            Numbers.isWhole(column.value())
                ? KeyBytes.sortable(((Number) column.value()).longValue())
                : part(column));
      }
    }
    // An empty name ends the key, so that it is never a prefix of a key with more columns.
    bytes.add(StoredRow.EMPTY);
    return KeyBytes.join(bytes.toArray(), bytes.size());
  }

  private Object part(SchemaAndValue column) {
    return (column.schema() == null ? schemalessPart : parts.get(column.schema()))
        .apply(column.value());
  }

  private void skip(ConsumerRecord<?, ?> record, String reason) {
    skipped.increment();
    if (skipped.sum() <= SKIPS_LOGGED) {
      LOG.warn(
          "Skipping the table's record {}: {}. After {} of them, they are only counted",
          position(record),
          reason,
          SKIPS_LOGGED);
    }
  }

  private static String position(ConsumerRecord<?, ?> record) {
    return RecordPosition.of(
        new TopicPartition(record.topic(), record.partition()), record.offset());
  }
}
