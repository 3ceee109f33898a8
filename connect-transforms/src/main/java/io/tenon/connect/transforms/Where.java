package io.tenon.connect.transforms;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.plugin.Version;
import io.tenon.connect.core.stage.DeclaredColumns;
import io.tenon.connect.core.stage.ReadsColumns;
import io.tenon.connect.core.stage.RowPredicate;
import io.tenon.connect.transforms.select.Condition;
import io.tenon.connect.transforms.select.QueryColumns;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.jspecify.annotations.Nullable;

/** A predicate in SQL, so that any transform can depend on a record's values. */
public final class Where<R extends ConnectRecord<R>>
    implements RowPredicate<R>, ReadsColumns, Versioned {
  private @Nullable Condition condition;

  @Override
  public String version() {
    return Version.CURRENT;
  }

  @Override
  public ConfigDef config() {
    return Condition.definition();
  }

  @Override
  public void configure(Map<String, ?> options) {
    condition = new Condition(options);
  }

  @Override
  public @Nullable DeclaredColumns checkColumns(
      Map<String, String> options, @Nullable DeclaredColumns input) {
    QueryColumns.checkWhere(options, input);
    return input;
  }

  @Override
  public boolean test(R record) {
    return RecordStage.sortingFailures(record, () -> requireNonNull(condition).test(record));
  }

  @Override
  public @Nullable R filter(R record, boolean dropsOn) {
    return requireNonNull(condition).filter(record, dropsOn);
  }

  @Override
  public boolean dependsOnRow(R record) {
    return requireNonNull(condition).dependsOnRow(record);
  }

  @Override
  public void close() {}
}
