package io.tenon.connect.transforms;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.stage.UnwrappingStage;
import io.tenon.connect.transforms.upsert.Unwrapper;
import io.tenon.connect.transforms.upsert.UpsertOptions;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.transforms.Transformation;
import org.jspecify.annotations.Nullable;

/** Turns the change events of Debezium, Maxwell and Canal into keyed rows and tombstones. */
public final class ToUpsert<R extends ConnectRecord<R>> extends RecordStage<R>
    implements UnwrappingStage<R> {
  private @Nullable Unwrapper unwrapper;

  @Override
  public ConfigDef config() {
    return UpsertOptions.definition();
  }

  @Override
  public void configure(Map<String, ?> options) {
    unwrapper = new Unwrapper(options, null);
  }

  @Override
  public void configureStage(Map<String, ?> options, MetricGroup metrics) {
    unwrapper = new Unwrapper(options, metrics);
  }

  @Override
  public boolean keepsTopic(Map<String, String> options) {
    return UpsertOptions.keepsTopic(options);
  }

  @Override
  public @Nullable Transformation<R> postponeUnwrapping() {
    return requireNonNull(unwrapper).postponeUnwrapping();
  }

  @Override
  List<R> transform(R record) {
    return requireNonNull(unwrapper).apply(record);
  }

  @Override
  public void close() {
    if (unwrapper != null) {
      unwrapper.close();
    }
  }
}
