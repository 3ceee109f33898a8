package io.tenon.connect.core.stage;

import io.tenon.connect.core.metrics.MetricGroup;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.transforms.Transformation;

/** A transform that does better with a whole batch, as a connector's {@code stages} give it. */
public interface Stage<R extends ConnectRecord<R>> extends Transformation<R> {
  /** Called in place of {@link #configure}. The stage adds its figures to {@code metrics}. */
  void configureStage(Map<String, ?> options, MetricGroup metrics);

  /** Any exception that leaves here fails the task. */
  void applyAll(List<R> records, StageOutput<R> results);

  /**
   * Checks the configured options against whatever they name, for a connector that is being
   * submitted. Throws {@link io.tenon.connect.core.config.OptionException}.
   */
  void check();

  /** From another thread: ends any wait of {@code caller} that an interrupt does not. */
  default void abort(Thread caller) {}

  /** Whether a row's values decide its key, its topic, or how many rows it becomes. */
  default boolean needsBeforeImage() {
    return false;
  }

  /** Whether every record would leave with the topic that it came with, under these options. */
  boolean keepsTopic(Map<String, String> options);
}
