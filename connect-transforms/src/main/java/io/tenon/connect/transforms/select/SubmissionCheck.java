package io.tenon.connect.transforms.select;

import io.tenon.connect.core.stage.DeclaredColumns;
import io.tenon.connect.sql.analyzer.SelectAnalysis;
import io.tenon.connect.sql.analyzer.SelectAnalyzer;
import io.tenon.connect.sql.parser.StatementParser;
import io.tenon.connect.transforms.format.Format;
import io.tenon.connect.transforms.format.RawData;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Checks the SQL of Select and Where against declared columns, at submission. */
public final class SubmissionCheck {
  private SubmissionCheck() {}

  /** Returns the columns of the result, or null if they are not known. */
  public static @Nullable DeclaredColumns checkSelect(
      Map<String, String> options, @Nullable DeclaredColumns before) {
    AbstractConfig config = RawData.read(SelectOptions.definition(), options);
    DeclaredColumns input = inputOf(config, before);
    if (input == null) {
      return null;
    }
    SelectAnalysis select =
        SelectAnalyzer.analyze(StatementParser.parseSelect(config.getString(SelectOptions.SQL)));
    List<String> names = select.relationNames();
    String topic = config.getString(SelectOptions.TOPIC);
    if (!topic.isEmpty()) {
      new DeclaredColumnCheck(SelectOptions.TOPIC, names, input).checkExpression(topic);
    }
    DeclaredColumns result =
        new DeclaredColumnCheck(SelectOptions.SQL, names, input).checkSelect(select);
    // A key or value that a format parsed is serialized again, so the next step sees no columns.
    boolean parses =
        config.getString(RawData.KEY_FORMAT) != null
            || config.getString(RawData.VALUE_FORMAT) != null;
    return parses ? null : result;
  }

  public static void checkWhere(Map<String, String> options, @Nullable DeclaredColumns before) {
    AbstractConfig config = RawData.read(WhereExecutor.definition(), options);
    DeclaredColumns input = inputOf(config, before);
    if (input != null) {
      new DeclaredColumnCheck(WhereExecutor.CONDITION, List.of(), input)
          .checkExpression(config.getString(WhereExecutor.CONDITION));
    }
  }

  /**
   * A format only parses bytes or text, so it has no effect on columns that are already declared.
   */
  private static @Nullable DeclaredColumns inputOf(
      AbstractConfig config, @Nullable DeclaredColumns before) {
    Format keys = Format.of(config, RawData.KEY_FORMAT, true);
    Format values = Format.of(config, RawData.VALUE_FORMAT, false);
    Schema key = keys == null ? null : keys.declared();
    if (before == null) {
      return DeclaredColumns.of(values == null ? null : values.declared(), key);
    }
    return keys != null && before.keyNames().isEmpty() ? before.withKey(key) : before;
  }
}
