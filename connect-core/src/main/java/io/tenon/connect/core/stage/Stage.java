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

/**
 * A transform that processes a whole batch at once when it is listed under a connector's {@code
 * stages}.
 */
public interface Stage<R extends ConnectRecord<R>> extends Transformation<R> {
  /**
   * Called in place of {@link #configure} when the transform runs as a stage. The stage adds its
   * metrics to {@code metrics}.
   */
  void configureStage(Map<String, ?> options, MetricGroup metrics);

  /**
   * Transforms a batch, and reports bad records to {@code results}. Any exception that this method
   * throws fails the task.
   */
  void applyAll(List<R> records, StageOutput<R> results);

  /**
   * Checks the options against the external systems that they name, when a connector is submitted.
   * Throws {@link io.tenon.connect.core.config.OptionException}.
   */
  void check();

  /** Ends any wait of {@code caller} that an interrupt cannot end. Called from another thread. */
  default void abort(Thread caller) {}

  /**
   * Returns whether a row's values decide its key, its topic, or how many rows it becomes. Such a
   * stage needs the before image to retract its former results.
   */
  default boolean needsBeforeImage() {
    return false;
  }

  /** Returns whether every record keeps its topic under these options. */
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
