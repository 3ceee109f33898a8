package io.tenon.connect.core.sink.validation;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.Spelling;
import io.tenon.connect.core.sink.config.ColumnFilter;
import io.tenon.connect.core.sink.config.InputSettings;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.stage.ColumnFlow;
import io.tenon.connect.core.stage.DeclaredColumns;
import java.util.List;
import java.util.Map;

/** Checks the fields that a submitted sink names against the schema that its converters declare. */
public final class SinkColumnCheck {
  private SinkColumnCheck() {}

  /** Checks the sink's transforms and stages first. Throws {@link OptionException}. */
  public static void run(Map<String, String> submitted, SinkOptions options) {
    new InputSettings(submitted).checkVersion(options.versionField());
    DeclaredColumns columns = ColumnFlow.checkSink(submitted);
    if (columns == null) {
      return;
    }
    if (options.keyMode() == SinkOptions.KeyMode.RECORD_VALUE) {
      requireKey(options.keyFields(), columns.valueNames());
    } else if (options.keyMode() == SinkOptions.KeyMode.RECORD_KEY
        && !columns.keyNames().isEmpty()
        && !options.keyFields().stream().allMatch(columns::has)) {
      requireKey(options.keyFields(), columns.keyNames());
    }
    if (!options.versionField().isEmpty() && !options.versionField().matches("(?i)after\\..*")) {
      columns.requirePath(SinkOptions.VERSION_FIELD, options.versionField());
    }
    for (ColumnFilter.Entry entry : options.columns().entries()) {
      if (!columns.has(entry.field()) && isMistake(entry, options, columns)) {
        throw DeclaredColumns.absent(entry.option().key, entry.field(), columns.valueNames());
      }
    }
  }

  /**
   * An include list may name a key column that the value lacks. To exclude a field that the schema
   * leaves out does no harm, unless another field was meant.
   */
  private static boolean isMistake(
      ColumnFilter.Entry entry, SinkOptions options, DeclaredColumns columns) {
    boolean mayBeKey =
        options.keyFields().stream().anyMatch(entry.field()::equalsIgnoreCase)
            || (options.keyMode() == SinkOptions.KeyMode.RECORD_KEY
                && options.keyFields().isEmpty());
    return (entry.option().includes && !mayBeKey)
        || (!entry.quoted() && !Spelling.suggestion(entry.field(), columns.valueNames()).isEmpty());
  }

  private static void requireKey(List<String> fields, List<String> declared) {
    for (String field : fields) {
      if (declared.stream().noneMatch(field::equalsIgnoreCase)) {
        throw DeclaredColumns.absent(SinkOptions.PK_FIELDS, field, declared);
      }
    }
  }
}
