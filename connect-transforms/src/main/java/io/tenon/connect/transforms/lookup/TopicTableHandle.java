package io.tenon.connect.transforms.lookup;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.concurrent.SharedResources;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.join.JoinOptions;
import io.tenon.connect.core.join.LookupStage;
import io.tenon.connect.core.join.TableLease;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.transforms.lookup.config.TopicLookupOptions;
import io.tenon.connect.transforms.lookup.config.TopicRetention;
import io.tenon.connect.transforms.lookup.config.TopicTableOptions;
import io.tenon.connect.transforms.lookup.table.KeyBytes;
import io.tenon.connect.transforms.lookup.table.ObservedColumns;
import io.tenon.connect.transforms.lookup.table.RowDecoder;
import io.tenon.connect.transforms.lookup.table.RowFinder;
import io.tenon.connect.transforms.lookup.table.StoredRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.jspecify.annotations.Nullable;

/**
 * One task's access to a topic's table. A worker's tasks share the table if they read the topic
 * with the same options and join on the same columns. The table is opened on first use.
 */
public final class TopicTableHandle implements LookupStage.TableHandle {
  private static final SharedResources<TopicTableOptions, TableUpdateThread> TABLES =
      new SharedResources<>(TableUpdateThread::close);

  /** A result ends at this size, and the join looks the remaining keys up in another call. */
  private static final long MAX_ANSWER_BYTES = 8L << 20;

  private final JoinOptions join;
  private final TopicTableOptions options;
  private final Temporals times;
  private final RowDecoder decoder;
  private final Clock clock;
  private final TableLease<TopicTableOptions, TableUpdateThread> lease;
  private @Nullable ColumnProjection projection;
  private List<ObservedColumns.Entry> boundColumns = List.of();

  /** Opens nothing. */
  public TopicTableHandle(Map<String, ?> settings, boolean inStage, Clock clock) {
    this.clock = clock;
    AbstractConfig config = TopicLookupOptions.read(settings);
    join = JoinOptions.of(config, inStage);
    options = TopicLookupOptions.table(config, join);
    times = Temporals.inUtc(config);
    decoder = new RowDecoder(options);
    lease = new TableLease<>(TABLES, options, () -> new TableUpdateThread(options, clock));
  }

  @Override
  public JoinOptions joinOptions() {
    return join;
  }

  @Override
  public Signature signature() {
    return (projection == null ? lease.get().state.read(options, this::bind) : projection)
        .signature;
  }

  @Override
  public List<List<@Nullable Object[]>> find(List<Object[]> keys, long missAgeMs) {
    TableState state = lease.get().state;
    List<List<StoredRow>> found =
        state.read(
            options,
            view -> {
              bind(view);
              return findStoredRows(keys, view.finder(), state);
            });
    // Rows are decoded outside the lock, since a converter may have to wait for its registry.
    ColumnProjection columns = requireNonNull(projection);
    List<List<@Nullable Object[]>> answers = new ArrayList<>(found.size());
    for (List<StoredRow> rows : found) {
      List<@Nullable Object[]> matches = new ArrayList<>(rows.size());
      rows.forEach(row -> matches.add(columns.read(row, decoder)));
      answers.add(matches);
    }
    return answers;
  }

  @Override
  public void addMetricsTo(MetricGroup task) {
    lease.addMetricsTo(task, new TableState(clock).metrics);
  }

  /**
   * Checks the topic, and the columns as far as they are declared. Throws {@link OptionException}.
   */
  @Override
  public void check() {
    TopicAdmin.check(
        options.client(),
        admin -> {
          admin.require(options.topic(), TopicLookupOptions.TOPIC);
          TopicRetention retention = TopicRetention.of(admin.settings(options.topic()));
          retention.requireHistory(options);
          retention.requireLastingRows(options);
        });
    projection =
        new ColumnProjection(
            join,
            options,
            times,
            new ObservedColumns(decoder, options.joinColumns(), List.of()).columns(),
            false);
  }

  @Override
  public void close() {
    lease.close();
  }

  private List<List<StoredRow>> findStoredRows(
      List<Object[]> keys, RowFinder finder, TableState state) {
    int parts = options.joinColumns().size();
    List<List<StoredRow>> found = new ArrayList<>(keys.size());
    long bytes = 0;
    for (int i = 0; i < keys.size() && bytes < MAX_ANSWER_BYTES; i++) {
      Object[] key = keys.get(i);
      long time = options.keepsHistory() ? (Long) key[parts] : Long.MAX_VALUE;
      List<StoredRow> rows =
          finder.find(KeyBytes.join(key, parts), time, join.matches().rowsNeeded());
      (rows.isEmpty() ? state.misses : state.hits).increment();
      if (rows.isEmpty() && time < finder.historyStart()) {
        state.beforeHistory.increment();
      }
      for (StoredRow row : rows) {
        bytes += row.value().length;
      }
      found.add(rows);
    }
    return found;
  }

  @SuppressWarnings("ReferenceEquality") // The list stays the same until its columns change.
  private ColumnProjection bind(TableState.View view) {
    if (projection == null || view.columns() != boundColumns) {
      projection = new ColumnProjection(join, options, times, view.columns(), view.hasHadRows());
      boundColumns = view.columns();
    }
    return projection;
  }
}
