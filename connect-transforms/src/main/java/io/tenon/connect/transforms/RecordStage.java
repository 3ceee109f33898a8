package io.tenon.connect.transforms;

import io.tenon.connect.core.config.PluginVersion;
import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.stage.Stage;
import io.tenon.connect.core.stage.StageOutput;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.jspecify.annotations.Nullable;

/**
 * A transform whose result depends only on the record. As a stage it may emit several records for
 * one. It emits either all of a record's results, or none and reports a bad record.
 */
abstract class RecordStage<R extends ConnectRecord<R>> implements Stage<R>, Versioned {
  /** Returns the record's results. Outside a stage there must be at most one. */
  abstract List<R> transform(R record);

  /**
   * Runs work that the worker called for. Only a bad record is thrown as an exception, which
   * Connect may tolerate. Any other failure fails the task.
   */
  static <T> T classifyingFailures(ConnectRecord<?> record, Supplier<T> work) {
    try {
      return work.get();
    } catch (RuntimeException e) {
      throw Stage.classify(record, e).at(RecordPosition.of(record));
    }
  }

  @Override
  public String version() {
    return PluginVersion.CURRENT;
  }

  @Override
  public @Nullable R apply(R record) {
    List<R> results = classifyingFailures(record, () -> transform(record));
    return results.isEmpty() ? null : results.get(0);
  }

  @Override
  public void applyAll(List<R> records, StageOutput<R> results) {
    for (int i = 0; i < records.size(); i++) {
      List<R> made = List.of();
      try {
        made = transform(records.get(i));
      } catch (RuntimeException e) {
        results.reject(i, Stage.classify(records.get(i), e));
      }
      for (R result : made) {
        results.add(i, result);
      }
    }
  }

  @Override
  public void check() {}

  @Override
  public void close() {}
}
