package io.tenon.connect.core.cdc;

import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Rows;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * What tells a change event from a copy that Debezium sends again after a crash. Each buffered
 * event may have one, so the texts that all events share are interned, which spares the garbage
 * collector.
 *
 * @param transaction PostgreSQL's transaction ID, or -1
 * @param row the row's index among those that share a position in a binlog, or -1
 * @param fingerprint a hash of the event's key, or of its row if it has none
 * @param run the ID of the run of Debezium's task, or empty for a release that sends none
 * @param sentAt when Debezium made the event, or -1
 * @param startsSnapshot whether the event is marked as its table's first row in a snapshot
 */
public record Delivery(
    SourceEvent event,
    long transaction,
    long row,
    int fingerprint,
    String run,
    long sentAt,
    boolean startsSnapshot) {
  private static final String RUN_HEADER = "__debezium.context.runId";

  /** Returns null if the change event has no position in a log. */
  public static @Nullable Delivery of(ConnectRecord<?> record, Object envelope) {
    SourceEvent event = SourceEvent.of(envelope, null);
    if (!event.isInLog()) {
      return null;
    }
    Object source = Envelope.source(envelope);
    Header run = record.headers().lastWithName(RUN_HEADER);
    return new Delivery(
        event,
        Rows.get(source, "txId") instanceof Number id ? id.longValue() : -1,
        Rows.get(source, "row") instanceof Number row ? row.longValue() : -1,
        event.isSnapshotRow() ? 0 : fingerprintOf(record.key(), envelope),
        run == null ? "" : String.valueOf(run.value()).intern(),
        Rows.get(envelope, "ts_ms") instanceof Number time ? time.longValue() : -1,
        String.valueOf(Rows.get(source, "snapshot")).startsWith("first"));
  }

  /** The hash is stored, so it must be the same in every JVM. */
  private static int fingerprintOf(@Nullable Object key, Object envelope) {
    if (key != null) {
      return hashOf(key);
    }
    Object row =
        Operation.of(envelope).writesRow() ? Envelope.after(envelope) : Envelope.before(envelope);
    return hashOf(row);
  }

  /** Whole numbers and text, of which most keys consist, are hashed without being written out. */
  private static int hashOf(@Nullable Object value) {
    if (value == null || value instanceof String) {
      return Objects.hashCode(value);
    } else if (Numbers.isWhole(value)) {
      return Long.hashCode(((Number) value).longValue());
    }
    int hash = 0;
    if (value instanceof Struct struct) {
      for (Field field : struct.schema().fields()) {
        hash += hashOf(field.name(), Rows.get(struct, field));
      }
    } else if (value instanceof Map<?, ?> map) {
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        hash += hashOf(entry.getKey(), entry.getValue());
      }
    } else {
      hash = Json.write(value, null).hashCode();
    }
    return hash;
  }

  /** The fields' hashes are added up, so that their order does not matter. Each is mixed first. */
  private static int hashOf(@Nullable Object name, @Nullable Object value) {
    int hash = (31 * hashOf(name) + hashOf(value)) * 0x9E3779B9;
    return hash ^ (hash >>> 15);
  }
}
