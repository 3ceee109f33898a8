package io.tenon.connect.jdbc.source;

import io.tenon.connect.jdbc.source.deletes.KnownKeys;
import io.tenon.connect.jdbc.source.offset.DeferredOffset;
import io.tenon.connect.jdbc.source.offset.SampledColumns;
import io.tenon.connect.jdbc.source.offset.SourceOffsets;
import io.tenon.connect.jdbc.source.offset.TableFingerprint;
import io.tenon.connect.jdbc.source.plan.RowConverter;
import io.tenon.connect.jdbc.source.plan.SourceEnvironment;
import io.tenon.connect.jdbc.source.plan.TablePlan;
import io.tenon.connect.jdbc.source.read.Page;
import io.tenon.connect.jdbc.source.read.PageReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Converts a table's pages to batches of records, and keeps the table's current offset. */
final class PageEmitter {
  private final SourceEnvironment environment;
  private final RecordEmitter recordEmitter;
  private final SourceMetrics metrics;
  private final TableTopic topic;
  private final Map<String, String> partition;
  private final @Nullable KnownKeys knownKeys;
  private TablePlan plan;
  private SourceOffsets offsets;
  private SampledColumns sampled;
  private TableFingerprint fingerprint;
  private @Nullable Map<String, ?> offset;
  private @Nullable Map<String, ?> sentOffset;
  private List<SourceRecord> batch = new ArrayList<>();
  private List<@Nullable Object[]> batchRows = new ArrayList<>();

  /** In {@code bulk} mode the offset is null, and stays null. */
  PageEmitter(
      SourceEnvironment environment,
      TablePlan plan,
      TableTopic topic,
      RecordEmitter recordEmitter,
      SourceMetrics metrics,
      @Nullable Map<String, ?> offset,
      @Nullable KnownKeys knownKeys) {
    this.environment = environment;
    this.plan = plan;
    this.topic = topic;
    this.recordEmitter = recordEmitter;
    this.metrics = metrics;
    this.offset = offset;
    this.knownKeys = knownKeys;
    sentOffset = offset;
    partition = SourceOffsets.partitions(plan.table().id(), offset == null).get(0);
    offsets = offsetsOf(plan);
    sampled = new SampledColumns(plan.order(), environment.options().records().columnTypes());
    fingerprint =
        TableFingerprint.of(offset == null ? Map.of() : offset, position())
            .updatedFor(plan, environment.options().records());
  }

  /** Switches to the new plan of a table that may have been altered. */
  void adopt(TablePlan next) {
    fingerprint = fingerprint.updatedFor(next, environment.options().records());
    plan = next;
    offsets = offsetsOf(next);
    sampled = new SampledColumns(next.order(), environment.options().records().columnTypes());
  }

  /** The cursor's position. It is empty before the first row, and in {@code bulk} mode. */
  List<Object> position() {
    return offset == null ? List.of() : offsets.position(offset);
  }

  TableFingerprint fingerprint() {
    return fingerprint;
  }

  /** Replaces the fingerprint, starting with the offset of the next row. */
  void fingerprint(TableFingerprint newer) {
    fingerprint = newer;
  }

  /**
   * Stores all known keys before the task fails on a replaced table. If the database was restored,
   * the restore has also removed the keys that were stored last.
   */
  void saveKeys() {
    if (knownKeys != null) {
      knownKeys.saveAll();
    }
  }

  /** Rewinds the cursor. The worker stores the new offset only with the next record. */
  void moveTo(List<Object> position) {
    offset = offset(offsets, position, fingerprint);
    sentOffset = offset;
  }

  /**
   * Sends a page's rows. When several rows share a position, only the last one's offset has that
   * position, so a crash between them repeats rows and never skips any.
   */
  void send(Page page, PageReader pageReader) {
    RowConverter records = plan.converter();
    page.forEach(
        recordEmitter::isOpen,
        (row, next) -> {
          if (offset != null) {
            batchRows.add(row);
            List<Object> position = pageReader.positionOf(row);
            if (next == null
                || plan.order().unique()
                || !position.equals(pageReader.positionOf(next))) {
              offset = deferred(position);
            }
          }
          @Nullable Object[] key = records.keyParts(row);
          if (knownKeys != null) {
            knownKeys.mark(key);
          }
          add(key, records.value(row));
          if (batch.size() >= pageReader.batchSize()) {
            flush(null);
          }
        });
    metrics.read.add(page.rows());
    flush(null);
  }

  void sendTombstones(KnownKeys keys) {
    keys.sweep(
        key -> {
          add(key, null);
          if (batch.size() >= environment.options().pages().batchRows()) {
            flush(keys.undelivered());
          }
        });
    flush(keys.undelivered());
  }

  /**
   * An offset whose fingerprint is computed on demand. The worker reads it only after the batch has
   * been handed over, when the batch's list of rows no longer changes.
   */
  private Map<String, Object> deferred(List<Object> position) {
    SourceOffsets format = offsets;
    SampledColumns columns = sampled;
    TableFingerprint before = fingerprint;
    List<@Nullable Object[]> rows = batchRows;
    int count = rows.size();
    return new DeferredOffset(
        position,
        () ->
            offset(
                format,
                position,
                before.with(
                    before.identity(), before.sample().after(columns, rows.subList(0, count)))));
  }

  private SourceOffsets offsetsOf(TablePlan table) {
    return new SourceOffsets(
        table.order(), environment.options().connection().temporals().zone(), topic.storedName());
  }

  private static Map<String, Object> offset(
      SourceOffsets format, List<Object> position, TableFingerprint fingerprint) {
    Map<String, Object> offset = format.offset(position);
    fingerprint.addTo(offset, position);
    return offset;
  }

  private void add(@Nullable Object[] key, @Nullable Struct value) {
    if (value == null) {
      metrics.tombstones.increment();
    }
    batch.add(
        new SourceRecord(
            partition,
            offset,
            topic.name(),
            null,
            plan.converter().keySchema(),
            plan.converter().key(key),
            value == null ? null : value.schema(),
            value));
  }

  private void flush(@Nullable AtomicInteger undelivered) {
    if (knownKeys != null) {
      knownKeys.save();
    }
    if (offset != null) {
      // The copy computes the deferred offset, which would otherwise retain the batch's rows.
      offset = new HashMap<>(offset);
      fingerprint =
          fingerprint.with(fingerprint.identity(), fingerprint.sample().after(sampled, batchRows));
    }
    recordEmitter.send(plan.table().id(), batch, sentOffset, undelivered);
    sentOffset = offset;
    batch = new ArrayList<>();
    batchRows = new ArrayList<>();
  }
}
