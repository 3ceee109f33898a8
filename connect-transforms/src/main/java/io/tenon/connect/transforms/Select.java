package io.tenon.connect.transforms;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.stage.DeclaredColumns;
import io.tenon.connect.core.stage.ReadsColumns;
import io.tenon.connect.transforms.select.SelectExecutor;
import io.tenon.connect.transforms.select.SelectOptions;
import io.tenon.connect.transforms.select.SubmissionCheck;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.jspecify.annotations.Nullable;

/** Projects, filters, re-keys and routes records, in SQL. */
public final class Select<R extends ConnectRecord<R>> extends RecordStage<R>
    implements ReadsColumns {
  private @Nullable SelectExecutor executor;
  private boolean inStage;

  @Override
  public ConfigDef config() {
    return SelectOptions.definition();
  }

  @Override
  public void configure(Map<String, ?> options) {
    executor = new SelectExecutor(options);
    executor.requireOneResult();
  }

  @Override
  public void configureStage(Map<String, ?> options, MetricGroup metrics) {
    executor = new SelectExecutor(options);
    inStage = true;
  }

  @Override
  public boolean needsBeforeImage() {
    return requireNonNull(executor).needsBeforeImage();
  }

  @Override
  public @Nullable DeclaredColumns checkColumns(
      Map<String, String> options, @Nullable DeclaredColumns input) {
    return SubmissionCheck.checkSelect(options, input);
  }

  @Override
  public boolean keepsTopic(Map<String, String> options) {
    return SelectExecutor.keepsTopic(options);
  }

  @Override
  List<R> transform(R record) {
    List<R> results = requireNonNull(executor).apply(record);
    if (results.size() > 1 && !inStage) {
      throw new BadRecordException(
          "the update gives its row another key or topic, which takes a delete and a create, and a"
              + " transform gives one record at most; list Select under a Tenon connector's"
              + " stages");
    }
    return results;
  }
}
