package io.tenon.connect.core.stage;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.TaskFailure;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.record.RecordPosition;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.errors.DataException;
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

  /**
   * Classifies an exception that a transform or a predicate threw for a record. A {@link
   * DataException} makes a bad record, which is returned. Any other exception is thrown as a {@link
   * TaskFailure}, so that Connect cannot skip the record.
   */
  static BadRecordException classify(ConnectRecord<?> record, RuntimeException failure) {
    if (failure instanceof DataException) {
      return new BadRecordException(String.valueOf(failure.getMessage()));
    }
    throw new TaskFailure(RecordPosition.of(record), failure);
  }
}
