package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.Envelope;
import io.tenon.connect.core.record.RecordSize;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.value.Rows;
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
  private static final Layout SINGLE_VALUE = Layout.ofSingleValue(null);

  private final boolean readsKey;
  private final PackedValues.Writer values = new PackedValues.Writer();
  private final SchemaPlans<Layout> structs = new SchemaPlans<>(Layout::of);
  private final SchemaPlans<Layout> singleValues = new SchemaPlans<>(Layout::ofSingleValue);
  private final Map<MapForm, Layout> maps = new HashMap<>();
  private final RecordSize sizes = new RecordSize();

  private record MapForm(List<String> names, @Nullable Schema valueSchema) {}

  EventReader(SinkOptions options) {
    readsKey = options.keyMode() == SinkOptions.KeyMode.RECORD_KEY;
  }

  Event read(SinkRecord record) {
    return read(record, record);
  }

  /** Reads what the stages have made of a record. */
  Event read(SinkRecord record, SinkRecord consumed) {
    values.reset();
    Object value = record.value();
    Envelope.Kind kind = Envelope.kindOf(value);
    Layout key = readsKey ? pack(record.key(), record.keySchema()) : Layout.NONE;
    Layout row = null;
    BadRecordException problem = null;
    try {
      if (value != null && kind != Envelope.Kind.DELETE) {
        row = pack(rowOf(value, kind), record.valueSchema());
      }
    } catch (BadRecordException e) {
      problem = e;
    }
    byte[] packed = values.bytes();
    Object[] references = values.references();
    long bytes = RecordSize.ofEvent(record, packed, references) + key.nameBytes;
    bytes += readsKey ? 0 : RecordSize.of(record.key());
    bytes += kind == Envelope.Kind.PLAIN && row != null ? row.nameBytes : sizes.ofWhole(value);
    Event event = new Event(origin(record.topic(), consumed), key, row, packed, references, bytes);
    if (problem != null) {
      event.reject(problem);
    }
    return event;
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
  private static SinkRecord origin(String topic, SinkRecord record) {
    return record.getClass() == SinkRecord.class
        ? record.newRecord(
            topic,
            record.kafkaPartition(),
            record.keySchema(),
            record.key(),
            record.valueSchema(),
            record.value(),
            record.timestamp())
        : record.newRecord(topic, record.kafkaPartition(), null, null, null, null, null, null);
  }

  private Layout pack(@Nullable Object data, @Nullable Schema schema) {
    if (data == null) {
      return Layout.NONE;
    } else if (data instanceof Struct struct) {
      List<Field> fields = struct.schema().fields();
      for (int i = 0; i < fields.size(); i++) {
        values.add(Rows.get(struct, fields.get(i)));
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
