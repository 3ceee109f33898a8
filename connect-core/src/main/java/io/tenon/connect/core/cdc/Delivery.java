package io.tenon.connect.core.cdc;

import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Rows;
import java.util.Objects;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * What tells a change event from a copy that Debezium sends again after a crash.
 *
 * @param transaction PostgreSQL's transaction ID, or empty
 * @param row the row's index among those that share a position in a binlog, or -1
 * @param fingerprint a hash of the event's key, or of its row if it has none
 * @param run the ID of the run of Debezium's task, or empty for a release that sends none
 * @param sentAt when Debezium made the event, or -1
 * @param startsSnapshot whether the event is marked as its table's first row in a snapshot
 */
public record Delivery(
    SourceEvent event,
    String transaction,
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
        Objects.toString(Rows.get(source, "txId"), ""),
        Rows.get(source, "row") instanceof Number row ? row.longValue() : -1,
        event.isSnapshotRow() ? 0 : fingerprintOf(record.key(), envelope),
        run == null ? "" : String.valueOf(run.value()),
        Rows.get(envelope, "ts_ms") instanceof Number time ? time.longValue() : -1,
        String.valueOf(Rows.get(source, "snapshot")).startsWith("first"));
  }

  /** The hash is stored, so it must be the same in every JVM. */
  private static int fingerprintOf(@Nullable Object key, Object envelope) {
    if (key != null) {
      return Json.write(key, null).hashCode();
    }
    Object row =
        Operation.of(envelope).writesRow() ? Envelope.after(envelope) : Envelope.before(envelope);
    return row == null ? 0 : Json.write(row, null).hashCode();
  }
}
