package io.tenon.connect.jdbc.source;

import io.tenon.connect.core.config.TaskConfigs;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.source.Handover;
import io.tenon.connect.jdbc.source.config.ColumnTypeOptions;
import io.tenon.connect.jdbc.source.config.CursorOptions;
import io.tenon.connect.jdbc.source.config.RecordOptions;
import io.tenon.connect.jdbc.source.deletes.KeyTable;
import io.tenon.connect.jdbc.source.deletes.KnownKeys;
import io.tenon.connect.jdbc.source.offset.SourceOffsets;
import io.tenon.connect.jdbc.source.read.SourceConnection;
import io.tenon.connect.jdbc.source.read.SourceEnvironment;
import io.tenon.connect.jdbc.source.read.SourceMetrics;
import io.tenon.connect.jdbc.source.read.TableDiscovery;
import io.tenon.connect.jdbc.source.read.TablePlan;
import io.tenon.connect.jdbc.source.table.TableId;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One task's reading, on a thread of its own. */
public final class SourceLoop implements Handover.Work {
  private static final Logger LOG = LoggerFactory.getLogger(SourceLoop.class);
  private static final Duration NAP = Duration.ofMillis(20);

  private final SourceEnvironment context;
  private final String connector;
  private final TableAssignor shares;
  private final OffsetStorageReader stored;
  private final SourceMetrics metrics = new SourceMetrics();
  private final RecordEmitter outlet;
  private final SourceConnection database;
  private final OpenTransactionMonitor watch;
  private final Map<TableId, TableReader> readers = new LinkedHashMap<>();
  private List<String> missing = List.of();

  public SourceLoop(
      Map<String, String> config,
      SourceEnvironment context,
      OffsetStorageReader stored,
      Handover handover) {
    this.context = context;
    connector = TaskConfigs.connectorName(config);
    shares = new TableAssignor(config);
    this.stored = stored;
    outlet = new RecordEmitter(config, handover, metrics);
    database = new SourceConnection(connector + "-" + TaskConfigs.number(config), context, metrics);
    watch = new OpenTransactionMonitor(context, database, metrics);
  }

  @Override
  public String name() {
    return "source";
  }

  @Override
  public MetricGroup metrics() {
    return metrics.bean;
  }

  @Override
  public void abort(Thread thread) {
    database.abort();
    outlet.abort(thread);
  }

  @Override
  public void close() {
    try (database) {
      outlet.close();
    }
  }

  @Override
  public void run() {
    long discoverAt = context.clock().nanoTime();
    while (outlet.isOpen()) {
      if (context.clock().nanoTime() - discoverAt >= 0) {
        discover();
        discoverAt =
            context.clock().nanoTime()
                + TimeUnit.MILLISECONDS.toNanos(context.options().tables().discoveryMs());
      }
      watch.tick(readers.values());
      boolean worked = false;
      for (TableReader reader : readers.values()) {
        worked |= outlet.isOpen() && reader.step();
      }
      if (!worked) {
        context.clock().sleep(NAP);
      }
    }
  }

  private void discover() {
    TableDiscovery found =
        database.call(connection -> TableDiscovery.of(connection, context.options().tables()));
    if (!found.missing().equals(missing)) {
      missing = found.missing();
      missing.forEach(reason -> LOG.warn("Waiting for a table: {}", reason));
    }
    Set<TableId> mine =
        found.tables().stream()
            .filter(shares::isMine)
            .collect(Collectors.toCollection(LinkedHashSet::new));
    readers.forEach((id, reader) -> reader.listed(mine.contains(id)));
    readers.values().removeIf(TableReader::isLongGone);
    for (TableId id : mine) {
      if (!readers.containsKey(id) && outlet.isOpen()) {
        database.plan(id).ifPresent(this::follow);
      }
    }
    metrics.tables.set(readers.keySet().stream().filter(mine::contains).count());
  }

  private void follow(TablePlan plan) {
    TableId id = plan.table().id();
    CursorOptions cursor = context.options().cursor();
    Map<String, ?> offset = cursor.isBulk() ? null : storedOffset(id);
    boolean resumed = offset != null;
    if (!cursor.isBulk() && !resumed) {
      cursor.requireFixedStart(context.clock());
      Long millis = cursor.byTime() ? cursor.initialMs() : null;
      offset =
          SourceOffsets.initial(
              millis == null ? null : Instant.ofEpochMilli(millis),
              cursor.byId() ? cursor.initialId() : null);
    }
    RecordOptions records = context.options().records();
    KnownKeys known =
        records.reconcileMs() == 0
            ? null
            : new KnownKeys(
                records.storesKeys() ? new KeyTable(context, connector, plan.topic()) : null,
                database,
                metrics.knownKeys,
                records.mostKeys(),
                plan);
    PageEmitter feed = new PageEmitter(context, plan, outlet, metrics, offset, known);
    readers.put(id, new TableReader(context, database, metrics, feed, plan, known, resumed));
    watch.pollSoon();
    LOG.info("Reading {} into {}, after {}", id, plan.topic(), feed.position());
  }

  private @Nullable Map<String, ?> storedOffset(TableId id) {
    List<Map<String, String>> partitions = SourceOffsets.partitions(id, false);
    Map<Map<String, String>, Map<String, Object>> found = stored.offsets(Set.copyOf(partitions));
    Map<String, ?> offset =
        partitions.stream()
            .<Map<String, ?>>map(found::get)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    if (offset != null && SourceOffsets.isOfAnotherSource(offset)) {
      LOG.info(
          "{} resumes from an offset that this connector did not write. For the records of"
              + " Confluent's or Aiven's source, set {}=none and {}=connect_logical",
          id,
          RecordOptions.KEY_FORM,
          ColumnTypeOptions.GRANULARITY);
    }
    return offset;
  }
}
