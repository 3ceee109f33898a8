package io.tenon.connect.jdbc.source;

import io.tenon.connect.core.config.TaskConfigs;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.source.Handover;
import io.tenon.connect.core.stage.TopicRoutes;
import io.tenon.connect.core.time.Timer;
import io.tenon.connect.jdbc.source.config.ColumnTypeOptions;
import io.tenon.connect.jdbc.source.config.CursorOptions;
import io.tenon.connect.jdbc.source.config.RecordOptions;
import io.tenon.connect.jdbc.source.cursor.OpenTransactionMonitor;
import io.tenon.connect.jdbc.source.deletes.KeyTable;
import io.tenon.connect.jdbc.source.deletes.KnownKeys;
import io.tenon.connect.jdbc.source.offset.SourceOffsets;
import io.tenon.connect.jdbc.source.plan.SourceEnvironment;
import io.tenon.connect.jdbc.source.plan.TableDiscovery;
import io.tenon.connect.jdbc.source.plan.TablePlan;
import io.tenon.connect.jdbc.source.read.SourceConnection;
import io.tenon.connect.jdbc.source.table.TableId;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The main loop of a JDBC source task, which runs on the source's thread. It discovers the task's
 * tables, and lets each table run one query for rows in turn.
 */
public final class SourceLoop implements Handover.RecordProducer {
  private static final Logger LOG = LoggerFactory.getLogger(SourceLoop.class);
  private static final Duration IDLE_PAUSE = Duration.ofMillis(20);

  private final SourceEnvironment environment;
  private final String connector;
  private final TableAssignor assignor;
  private final TopicRoutes routes;
  private final OffsetStorageReader offsetStore;
  private final SourceMetrics metrics = new SourceMetrics();
  private final RecordEmitter recordEmitter;
  private final SourceConnection database;
  private final OpenTransactionMonitor monitor;
  private final Map<TableId, TableReader> readers = new LinkedHashMap<>();
  private List<String> missing = List.of();

  public SourceLoop(
      Map<String, String> config,
      SourceEnvironment environment,
      OffsetStorageReader stored,
      Handover handover) {
    this.environment = environment;
    connector = TaskConfigs.connectorName(config);
    assignor = new TableAssignor(config);
    routes = new TopicRoutes(config);
    this.offsetStore = stored;
    recordEmitter = new RecordEmitter(config, handover, metrics);
    database =
        new SourceConnection(
            connector + "-" + TaskConfigs.number(config), environment, metrics.retries::increment);
    monitor =
        new OpenTransactionMonitor(
            environment.options(), environment.clock(), database::openTransactions, metrics.heldMs);
  }

  @Override
  public String name() {
    return "source";
  }

  @Override
  public MetricGroup metrics() {
    return metrics.group;
  }

  @Override
  public void abort(Thread thread) {
    database.abort();
    recordEmitter.abort(thread);
  }

  @Override
  public void close() {
    try (database) {
      recordEmitter.close();
    }
  }

  @Override
  public void run() {
    Timer discoveryTimer = new Timer(environment.clock());
    while (recordEmitter.isOpen()) {
      if (discoveryTimer.isDue()) {
        discover();
        discoveryTimer.dueIn(Duration.ofMillis(environment.options().tables().discoveryMs()));
      }
      monitor.tick(readers.values());
      boolean worked = false;
      for (TableReader reader : readers.values()) {
        worked |= recordEmitter.isOpen() && reader.readNextPages();
      }
      if (!worked) {
        environment.clock().sleep(IDLE_PAUSE);
      }
    }
  }

  private void discover() {
    TableDiscovery found =
        database.call(connection -> TableDiscovery.of(connection, environment.options().tables()));
    if (!found.missing().equals(missing)) {
      missing = found.missing();
      missing.forEach(reason -> LOG.warn("Waiting for a table: {}", reason));
    }
    Set<TableId> assigned =
        found.tables().stream()
            .filter(assignor::isAssignedHere)
            .collect(Collectors.toCollection(LinkedHashSet::new));
    readers.forEach((id, reader) -> reader.onDiscovery(assigned.contains(id)));
    readers.values().removeIf(TableReader::isExpired);
    TopicNames topics = new TopicNames(environment.options().tables(), routes, found.tables());
    for (TableId id : assigned) {
      if (!readers.containsKey(id) && recordEmitter.isOpen()) {
        database.plan(id).ifPresent(plan -> addReader(plan, topics));
      }
    }
    metrics.tables.set(readers.keySet().stream().filter(assigned::contains).count());
  }

  private void addReader(TablePlan plan, TopicNames topics) {
    TableId id = plan.table().id();
    CursorOptions cursor = environment.options().cursor();
    Map<String, ?> offset = storedOffset(id, topics);
    if (offset != null && SourceOffsets.isOfAnotherSource(offset)) {
      LOG.info(
          "{} resumes from an offset that this connector did not write. For the records of"
              + " Confluent's or Aiven's source, set {}=none and {}=connect_logical",
          id,
          RecordOptions.KEY_FORM,
          ColumnTypeOptions.GRANULARITY);
    }
    String name =
        topics.nameOf(id, table -> SourceOffsets.topicName(table, storedOffset(table, topics)));
    TableTopic topic = new TableTopic(topics.topic(name), name.equals(id.name()) ? null : name);
    boolean resumed = offset != null;
    if (!cursor.isBulk() && !resumed) {
      cursor.requireFixedStart(environment.clock());
      Long millis = cursor.byTime() ? cursor.initialMs() : null;
      offset =
          SourceOffsets.initial(
              millis == null ? null : Instant.ofEpochMilli(millis),
              cursor.byId() ? cursor.initialId() : null);
    }
    RecordOptions records = environment.options().records();
    KnownKeys knownKeys =
        records.reconcileMs() == 0
            ? null
            : new KnownKeys(
                records.storesKeys() ? new KeyTable(environment, connector, topic.name()) : null,
                database,
                metrics.knownKeys,
                records.maxKeys(),
                plan);
    PageEmitter pageEmitter =
        new PageEmitter(environment, plan, topic, recordEmitter, metrics, offset, knownKeys);
    readers.put(
        id, new TableReader(environment, database, metrics, pageEmitter, plan, knownKeys, resumed));
    monitor.pollSoon();
    LOG.info("Reading {} into {}, after {}", id, topic.name(), pageEmitter.position());
  }

  /** An offset under a bare name is not used if several tables have that name. */
  private @Nullable Map<String, ?> storedOffset(TableId id, TopicNames topics) {
    if (environment.options().cursor().isBulk()) {
      return null;
    }
    List<Map<String, String>> partitions =
        topics.hasNamesake(id)
            ? SourceOffsets.qualifiedPartitions(id)
            : SourceOffsets.partitions(id, false);
    Map<Map<String, String>, Map<String, Object>> found =
        offsetStore.offsets(Set.copyOf(partitions));
    return partitions.stream()
        .<Map<String, ?>>map(found::get)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }
}
