package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.Envelope;
import io.tenon.connect.core.record.Position;
import io.tenon.connect.core.record.RecordSize;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.version.SourceEvent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Turns plain records, tombstones and change events into events. For one thread. */
final class EventReader {
  private static final int MAX_MAP_LAYOUTS = 1024;

  /** A version, and what a change event says of its source. */
  private static final int VERSION_BYTES = 256;

  private static final Layout SINGLE_VALUE = Layout.ofSingleValue(null);

  private final boolean reports;
  private final boolean readsKey;
  private final boolean checksKey;
  private final boolean unwraps;
  private final boolean readsJsonText;
  private final boolean readsDeletedRows;
  private final boolean appliesDeletes;
  private final boolean takesOnlyEvents;
  private final boolean replacesNulls;
  private final boolean remembersDeletes;
  private final ValueOptions valueOptions;
  private final @Nullable VersionField versionField;
  private final PackedValues.Writer values = new PackedValues.Writer();
  private final SchemaPlans<Layout> structs = new SchemaPlans<>(Layout::of);
  private final SchemaPlans<Layout> singleValues = new SchemaPlans<>(Layout::ofSingleValue);
  private final Map<MapForm, Layout> maps = new HashMap<>();
  private final RecordSize sizes = new RecordSize();

  private @Nullable Route route;

  private record MapForm(List<String> names, @Nullable Schema valueSchema) {}

  /**
   * With no reports to make, an event keeps nothing of its record, which spares the collector most
   * of its work.
   */
  EventReader(SinkOptions options, boolean reports) {
    this.reports = reports;
    valueOptions = options.values();
    readsKey = options.keyMode() == SinkOptions.KeyMode.RECORD_KEY;
    AppendOptions appends = options.appends();
    readsJsonText = appends != null;
    unwraps = appends == null || appends.unwraps();
    checksKey =
        appends != null
            && options.upserts()
            && options.keyMode() == SinkOptions.KeyMode.RECORD_VALUE
            && options.keyFields().isEmpty();
    appliesDeletes = options.deletes();
    readsDeletedRows = appends != null && appliesDeletes;
    versionField =
        options.versionField().isEmpty() ? null : new VersionField(options.versionField());
    remembersDeletes = options.remembersDeletes();
    takesOnlyEvents = options.rows().adds();
    replacesNulls = options.rows().replacesNulls();
  }

  Event read(SinkRecord record) {
    return read(record, record);
  }

  /** Reads what the stages have made of a record. */
  Event read(SinkRecord record, SinkRecord consumed) {
    try {
      return eventOf(readsJsonText ? parsed(record) : record, consumed);
    } catch (BadRecordException e) {
      return rejected(consumed, e);
    }
  }

  Event rejected(SinkRecord consumed, BadRecordException cause) {
    Event event =
        new Event(
            routeOf(consumed.topic(), consumed),
            consumed,
            origin(consumed),
            Layout.NONE,
            null,
            false,
            new byte[0],
            new Object[0],
            sizes.ofRecord(consumed));
    event.reject(cause);
    return event;
  }

  private Event eventOf(SinkRecord record, SinkRecord consumed) {
    values.reset();
    Object value = record.value();
    Envelope.Kind kind = unwraps ? Envelope.kindOf(value) : Envelope.Kind.PLAIN;
    boolean deletes = value == null || kind == Envelope.Kind.DELETE;
    if (takesOnlyEvents) {
      requireEvent(value, kind);
    }
    Layout key =
        readsKey || (checksKey && Rows.isRow(record.key()))
            ? pack(record.key(), record.keySchema())
            : Layout.NONE;
    Object fields = value == null || deletes ? deletedRow(value) : rowOf(value, kind);
    Layout row = fields == null ? null : pack(fields, record.valueSchema());
    byte[] packed = values.bytes();
    Object[] references = values.references();
    long bytes =
        RecordSize.ofEvent(packed, references) + (versionField == null ? 0 : VERSION_BYTES);
    bytes +=
        reports ? consumedBytes(record, bytes, key, kind == Envelope.Kind.PLAIN ? row : null) : 0;
    Event event =
        new Event(
            routeOf(record.topic(), consumed),
            consumed,
            origin(consumed),
            valueOptions.layoutOf(key, kind != Envelope.Kind.PLAIN),
            row == null ? null : valueOptions.layoutOf(row, kind != Envelope.Kind.PLAIN),
            deletes,
            packed,
            references,
            bytes);
    event.unwrapped = kind != Envelope.Kind.PLAIN;
    if (versionField != null) {
      readVersion(versionField, record, fields, event);
    }
    return event;
  }

  /**
   * Where rows are changed in place, a delete needs no version, and one in {@code before} may be a
   * mere zero.
   */
  private void readVersion(
      VersionField field, SinkRecord record, @Nullable Object row, Event event) {
    if (event.deletes && !appliesDeletes) {
      return;
    }
    event.redundant = record.value() == null && field.skipsTombstones();
    boolean unconditional = event.deletes && !readsDeletedRows && !field.isOutsideRow();
    Object value = record.value();
    if (value != null
        && (remembersDeletes || field.followsLog())
        && Envelope.kindOf(value) != Envelope.Kind.PLAIN) {
      event.source = SourceEvent.of(value, record.key());
      event.logVersion = field.readInLog(record, event.source);
      event.formerVersion = unconditional ? field.readFormer(record) : null;
    }
    if (!event.redundant && !unconditional) {
      event.version = event.logVersion == null ? field.read(record, row) : event.logVersion;
    }
  }

  private static void requireEvent(@Nullable Object value, Envelope.Kind kind) {
    if (value == null
        || kind == Envelope.Kind.DELETE
        || (kind == Envelope.Kind.WRITE && Envelope.isUpdate(value))) {
      throw new BadRecordException(
          "sum and count take new events, and cannot undo one for an update or a delete");
    }
  }

  /** The plain row is null if the value holds more than was packed. */
  private long consumedBytes(
      SinkRecord record, long eventBytes, Layout key, @Nullable Layout plainRow) {
    return RecordSize.ofConsumed(record, eventBytes)
        + key.nameBytes
        + (readsKey ? 0 : RecordSize.of(record.key()))
        + (plainRow == null ? sizes.ofWhole(record.value()) : plainRow.nameBytes);
  }

  private @Nullable Object deletedRow(@Nullable Object envelope) {
    Object before = readsDeletedRows ? Rows.get(envelope, Envelope.BEFORE) : null;
    return Rows.isRow(before) ? before : null;
  }

  /** ClickHouse's own connector takes JSON as text, and its users' converters give that. */
  private static SinkRecord parsed(SinkRecord record) {
    return record.value() instanceof String text
        ? record.newRecord(
            record.topic(),
            record.kafkaPartition(),
            record.keySchema(),
            record.key(),
            null,
            Json.readMessage(text),
            record.timestamp())
        : record;
  }

  private static Object rowOf(Object value, Envelope.Kind kind) {
    if (kind == Envelope.Kind.OTHER) {
      throw new BadRecordException(
          "the change event is a truncate or a message, which has no key to be ordered by; leave it"
              + " out with Debezium's skipped.operations");
    }
    Object row = kind == Envelope.Kind.WRITE ? Envelope.after(value) : value;
    Rows.require(row);
    return row;
  }

  /**
   * A worker's records are of a subclass that keeps the consumed bytes through {@code newRecord},
   * and those bytes are what it dead-letters. Any other record must stay whole to be reported.
   */
  private @Nullable SinkRecord origin(SinkRecord record) {
    if (!reports) {
      return null;
    }
    return record.getClass() == SinkRecord.class
        ? record
        : record.newRecord(
            record.topic(), record.kafkaPartition(), null, null, null, null, null, null);
  }

  private Route routeOf(String topic, SinkRecord consumed) {
    Route last = route;
    if (last == null
        || last.source().partition() != consumed.originalKafkaPartition()
        || !last.source().topic().equals(consumed.originalTopic())
        || !last.topic().equals(topic)) {
      last = new Route(Position.partition(consumed), topic);
      route = last;
    }
    return last;
  }

  private Layout pack(@Nullable Object data, @Nullable Schema schema) {
    if (data == null) {
      return Layout.NONE;
    } else if (data instanceof Struct struct) {
      List<Field> fields = struct.schema().fields();
      for (int i = 0; i < fields.size(); i++) {
        values.add(replacesNulls ? struct.get(fields.get(i)) : Rows.get(struct, fields.get(i)));
      }
      return structs.get(struct.schema());
    } else if (data instanceof Map<?, ?> map) {
      return packMap(map, Rows.memberSchema(schema));
    }
    values.add(data);
    return schema == null ? SINGLE_VALUE : singleValues.get(schema);
  }

  private Layout packMap(Map<?, ?> map, @Nullable Schema valueSchema) {
    List<String> names = new ArrayList<>(map.size());
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      names.add(String.valueOf(entry.getKey()));
      values.add(entry.getValue());
    }
    if (maps.size() >= MAX_MAP_LAYOUTS) {
      maps.clear();
    }
    return maps.computeIfAbsent(
        new MapForm(names, valueSchema),
        form -> new Layout(names, Collections.nCopies(names.size(), valueSchema)));
  }
}
