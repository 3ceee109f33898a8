package io.tenon.connect.core.join;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.config.PluginVersion;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.stage.DeclaredColumns;
import io.tenon.connect.core.stage.ReadsColumns;
import io.tenon.connect.core.stage.Stage;
import io.tenon.connect.core.stage.StageOutput;
import io.tenon.connect.core.time.Clock;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.jspecify.annotations.Nullable;

/**
 * The base of every lookup plugin. It runs as a transform or as a stage, and a subclass supplies
 * the table.
 */
public abstract class LookupStage<R extends ConnectRecord<R>>
    implements Stage<R>, ReadsColumns, Versioned {
  private @Nullable TableHandle table;
  private @Nullable Join join;

  /** One task's access to a table. The table is opened on first use. */
  public interface TableHandle extends LookupTable, AutoCloseable {
    JoinOptions joinOptions();

    /** Adds the shared table's metrics to those of a task. */
    void addMetricsTo(MetricGroup task);

    /** As {@link Stage#check}. */
    void check();

    /** As {@link Stage#abort}. */
    default void abort(Thread caller) {}

    @Override
    void close();
  }

  protected LookupStage() {}

  /**
   * Parses the options. It must open nothing, because a worker blocks on this call and does not
   * always close the transforms that it configures.
   */
  protected abstract TableHandle createHandle(Map<String, ?> options, boolean inStage, Clock clock);

  @Override
  public final String version() {
    return PluginVersion.CURRENT;
  }

  @Override
  public final void configure(Map<String, ?> options) {
    setUp(options, false);
  }

  @Override
  public final void configureStage(Map<String, ?> options, MetricGroup metrics) {
    setUp(options, true).addMetricsTo(metrics);
  }

  @Override
  public final @Nullable R apply(R record) {
    return requireNonNull(join).apply(record);
  }

  @Override
  public final void applyAll(List<R> records, StageOutput<R> results) {
    requireNonNull(join).applyAll(records, results);
  }

  @Override
  public final boolean keepsTopic(Map<String, String> options) {
    return true;
  }

  @Override
  public final boolean needsBeforeImage() {
    return requireNonNull(table).joinOptions().matches() == JoinOptions.Matches.EACH;
  }

  @Override
  public final void check() {
    requireNonNull(table).check();
  }

  @Override
  public final @Nullable DeclaredColumns checkColumns(
      Map<String, String> options, @Nullable DeclaredColumns input) {
    return JoinColumns.check(
        JoinOptions.of(new AbstractConfig(config(), options, false), true), input);
  }

  @Override
  public final void abort(Thread caller) {
    requireNonNull(table).abort(caller);
  }

  @Override
  public final void close() {
    if (table != null) {
      table.close();
    }
  }

  private TableHandle setUp(Map<String, ?> options, boolean inStage) {
    table = createHandle(options, inStage, Clock.SYSTEM);
    join = new Join(table.joinOptions(), table, Clock.SYSTEM);
    return table;
  }
}
