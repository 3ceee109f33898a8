package io.tenon.connect.sql;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.config.PluginVersion;
import io.tenon.connect.core.config.TaskConfigs;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.execution.StatementMetrics;
import io.tenon.connect.sql.streams.ScriptSupervisor;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.jspecify.annotations.Nullable;

/**
 * One instance of a script's Streams application. Streams reads and writes by itself, so no record
 * passes through the worker. {@link #poll} only reports failures, and shows that the task is not
 * paused: a worker pauses a source by no longer calling it.
 */
public final class SqlTask extends SourceTask {
  private static final Duration POLL_WAIT = Duration.ofMillis(20);

  /** A running worker calls {@link #poll} again within microseconds. */
  private static final Duration PAUSE_AFTER = Duration.ofMillis(20);

  private final Clock clock = Clock.SYSTEM;
  private final Map<String, StatementMetrics> metrics = new HashMap<>();
  private @Nullable ScriptSupervisor supervisor;
  private volatile boolean isPolling;
  private volatile long lastPollEnd;

  public SqlTask() {}

  @Override
  public String version() {
    return PluginVersion.CURRENT;
  }

  @Override
  public void start(Map<String, String> config) {
    SqlOptions options = SqlOptions.of(config);

    int number = TaskConfigs.number(config);
    MetricGroup ofTask = new MetricGroup();
    for (String name : options.queryNames()) {
      StatementMetrics statement = new StatementMetrics(ofTask.subgroup("statement", name));
      statement.group.publish(
          "sql",
          "connector",
          options.connector(),
          "task",
          Integer.toString(number),
          "statement",
          name);
      metrics.put(name, statement);
    }
    ofTask.publishTo(SourceTaskContext.class, context);
    lastPollEnd = clock.nanoTime();
    supervisor = new ScriptSupervisor(options, number, Map.copyOf(metrics), this::isPaused, clock);
    supervisor.start();
  }

  @Override
  public @Nullable List<SourceRecord> poll() {
    isPolling = true;
    try {
      clock.sleep(POLL_WAIT);
    } finally {
      lastPollEnd = clock.nanoTime();
      isPolling = false;
    }
    Throwable failure = requireNonNull(supervisor).failure();
    if (failure != null) {
      throw new ConnectException(failure.getMessage(), failure);
    }
    return null;
  }

  @Override
  public void stop() {
    metrics.values().forEach(statement -> statement.group.close());
    try {
      if (supervisor != null) {
        supervisor.stop();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean isPaused() {
    return !isPolling && clock.nanoTime() - lastPollEnd > PAUSE_AFTER.toNanos();
  }
}
