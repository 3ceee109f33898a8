package io.tenon.connect.core.sink.writer;

import com.github.benmanes.caffeine.cache.Cache;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.RecordBuffer;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.time.Timer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a bean for each of a task's tables, from the time when the writer finds the table. One more
 * bean counts all that has no bean of its own: the tables past the limit, and the topics whose
 * table has not been found yet. Any thread may use it.
 *
 * <p>Rows are counted for each batch. Waiting changes are counted only when somebody reads them, so
 * that the buffer does no work for them.
 */
public final class MetricsByTable implements AutoCloseable {
  static final int MAX_TABLES = 500;
  static final String OTHER = "(other)";

  private static final int MAX_TOPICS = 10_000;

  /** A scrape reads each table's bean in turn, and one count of the buffer serves them all. */
  private static final Duration COUNT_LIFE = Duration.ofMillis(500);

  private final RecordBuffer buffer;
  private final Clock clock;
  private final TableMetrics other;
  private final Map<String, TableMetrics> byTable = new ConcurrentHashMap<>();
  private final Cache<String, String> tableOfTopic = Caches.bounded(MAX_TOPICS);

  /** Null unless the beans are published. */
  @GuardedBy("this")
  private @Nullable Consumer<TableMetrics> publisher;

  @GuardedBy("this")
  private final Timer recount;

  @GuardedBy("this")
  private Map<String, Long> waiting = Map.of();

  MetricsByTable(RecordBuffer buffer, Clock clock) {
    this.buffer = buffer;
    this.clock = clock;
    other = new TableMetrics(OTHER, this::waiting, clock);
    recount = new Timer(clock);
  }

  /** Call this before the writer starts. */
  public synchronized void publish(String connector, String task) {
    publisher =
        table ->
            table.group.publish(
                "sink-table", "connector", connector, "task", task, "table", table.name);
    publisher.accept(other);
  }

  /** The writer has found the table of a topic. */
  public synchronized void bind(String topic, Table table) {
    tableOfTopic.put(topic, table.name());
    if (publisher != null && byTable.size() < MAX_TABLES && !byTable.containsKey(table.name())) {
      TableMetrics metrics = new TableMetrics(labelOf(table.name()), this::waiting, clock);
      byTable.put(table.name(), metrics);
      publisher.accept(metrics);
    }
  }

  public void rejected(BufferedRecord bad) {
    ofTopic(bad.route.topic()).rejected.increment();
  }

  /** The records are durable, apart from the bad ones among them. */
  public void stored(List<BufferedRecord> records) {
    // Only each topic's last record matters, and a topic's records mostly come in long runs.
    Set<String> topics = new HashSet<>();
    Set<TableMetrics> tables = new HashSet<>();
    String previous = null;
    for (int i = records.size() - 1; i >= 0; i--) {
      BufferedRecord record = records.get(i);
      if (!record.route.topic().equals(previous) && !isBad(record)) {
        previous = record.route.topic();
        if (topics.add(previous) && tables.add(ofTopic(previous))) {
          ofTopic(previous).changedBy(record);
        }
      }
    }
  }

  @Override
  public synchronized void close() {
    publisher = null;
    other.group.close();
    byTable.values().forEach(table -> table.group.close());
  }

  TableMetrics of(Table table) {
    return byTable.getOrDefault(table.name(), other);
  }

  /** Null if the writer has not found the topic's table. */
  public @Nullable String tableOf(String topic) {
    return tableOfTopic.getIfPresent(topic);
  }

  private TableMetrics ofTopic(String topic) {
    String table = tableOf(topic);
    return table == null ? other : byTable.getOrDefault(table, other);
  }

  private synchronized long waiting(String label) {
    if (recount.isDue()) {
      Map<String, Long> counts = new HashMap<>();
      buffer.unsettled().stream()
          .collect(Collectors.groupingBy(record -> record.route.topic(), Collectors.counting()))
          .forEach((topic, count) -> counts.merge(ofTopic(topic).name, count, Long::sum));
      waiting = counts;
      recount.dueIn(COUNT_LIFE);
    }
    return waiting.getOrDefault(label, 0L);
  }

  private static boolean isBad(BufferedRecord record) {
    return record.state() == BufferedRecord.State.REJECTED
        || record.state() == BufferedRecord.State.DEAD_LETTER;
  }

  /** Without its database's quotes, a table has the same label everywhere, and needs no escapes. */
  private static String labelOf(String table) {
    return table.replaceAll("[`\"]", "");
  }
}
