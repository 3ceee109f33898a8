package io.tenon.connect.transforms;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.plugin.Metrics;
import io.tenon.connect.core.stage.DeclaredColumns;
import io.tenon.connect.core.stage.ReadsColumns;
import io.tenon.connect.transforms.select.Query;
import io.tenon.connect.transforms.select.QueryColumns;
import io.tenon.connect.transforms.select.QueryOptions;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.jspecify.annotations.Nullable;

/** Projects, filters, re-keys and routes records, in SQL. */
public final class Select<R extends ConnectRecord<R>> extends RecordStage<R>
    implements ReadsColumns {
  private @Nullable Query query;
  private boolean inStage;

  @Override
  public ConfigDef config() {
    return QueryOptions.definition();
  }

  @Override
  public void configure(Map<String, ?> options) {
    query = new Query(options);
    query.requireOneResult();
  }

  @Override
  public void configureStage(Map<String, ?> options, Metrics metrics) {
    query = new Query(options);
    inStage = true;
  }

  @Override
  public boolean needsFormerRows() {
    return requireNonNull(query).needsFormerRows();
  }

  @Override
  public @Nullable DeclaredColumns checkColumns(
      Map<String, String> options, @Nullable DeclaredColumns input) {
    return QueryColumns.checkSelect(options, input);
  }

  @Override
  public boolean keepsTopic(Map<String, String> options) {
    return Query.keepsTopic(options);
  }

  @Override
  List<R> transform(R record) {
    List<R> results = requireNonNull(query).apply(record);
    if (results.size() > 1 && !inStage) {
      throw new BadRecordException(
          "the update gives its row another key or topic, which takes a delete and a create, and a"
              + " transform gives one record at most; list Select under a Tenon connector's"
              + " stages");
    }
    return results;
  }
}
