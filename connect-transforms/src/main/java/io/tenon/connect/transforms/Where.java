package io.tenon.connect.transforms;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.config.PluginVersion;
import io.tenon.connect.core.stage.DeclaredColumns;
import io.tenon.connect.core.stage.ReadsColumns;
import io.tenon.connect.core.stage.RowPredicate;
import io.tenon.connect.transforms.select.SubmissionCheck;
import io.tenon.connect.transforms.select.WhereExecutor;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.jspecify.annotations.Nullable;

/** A predicate in SQL, so that any transform can depend on a record's values. */
public final class Where<R extends ConnectRecord<R>>
    implements RowPredicate<R>, ReadsColumns, Versioned {
  private @Nullable WhereExecutor executor;

  @Override
  public String version() {
    return PluginVersion.CURRENT;
  }

  @Override
  public ConfigDef config() {
    return WhereExecutor.definition();
  }

  @Override
  public void configure(Map<String, ?> options) {
    executor = new WhereExecutor(options);
  }

  @Override
  public @Nullable DeclaredColumns checkColumns(
      Map<String, String> options, @Nullable DeclaredColumns input) {
    SubmissionCheck.checkWhere(options, input);
    return input;
  }

  @Override
  public boolean test(R record) {
    return RecordStage.classifyingFailures(record, () -> requireNonNull(executor).test(record));
  }

  @Override
  public @Nullable R filter(R record, boolean dropsOn) {
    return requireNonNull(executor).filter(record, dropsOn);
  }

  @Override
  public boolean dependsOnRow(R record) {
    return requireNonNull(executor).dependsOnRow(record);
  }

  @Override
  public void close() {}
}
