package io.tenon.connect.core.sink.config;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.table.MergeFunction;
import io.tenon.connect.core.text.QuotedText;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/**
 * The options of a sink whose store changes rows in place.
 *
 * @param versionColumn empty if there is no {@code version.field}
 * @param deleteRetention how long a delete's version is remembered
 * @param foreignKeyWait how long a change that breaks a foreign key waits after the sink has caught
 *     up
 * @param functions the merge function of each column, where {@code *} stands for all other columns
 */
public record RowOptions(
    boolean nullsAbsentFields,
    boolean ignoresDuplicates,
    boolean replacesNulls,
    String versionColumn,
    Duration deleteRetention,
    Duration foreignKeyWait,
    Map<String, MergeFunction> functions)
    implements StoreOptions {
  public static final String FUNCTIONS = "merge.functions";
  public static final String FOREIGN_KEY_WAIT = "foreign.key.wait.ms";
  static final String VERSION_COLUMN = "version.column";
  public static final String OTHERS = "*";

  /** The fixed behaviour of a store that only appends: each write replaces the whole row. */
  static final RowOptions WHOLE_ROWS =
      new RowOptions(true, false, false, "", Duration.ZERO, Duration.ZERO, Map.of());

  private static final String DELETE_RETENTION = "version.delete.retention.ms";
  private static final String ABSENT_FIELDS = "absent.fields";
  private static final String ON_DUPLICATE = "on.duplicate";
  private static final String REPLACE_NULLS = "replace.null.with.default";

  private enum Absent {
    KEEP,
    NULL
  }

  static void define(OptionGroup group) {
    group
        .optional(
            VERSION_COLUMN,
            ConfigDef.Type.STRING,
            "",
            "The column that keeps the version. By default the last name in `version.field`.")
        .optional(
            DELETE_RETENTION,
            ConfigDef.Type.LONG,
            Duration.ofDays(7).toMillis(),
            ConfigDef.Range.atLeast(0),
            "How long `tenon_versions` remembers a delete, so that an older change cannot bring its"
                + " row back. With 0, none is remembered.")
        .optional(
            FOREIGN_KEY_WAIT,
            ConfigDef.Type.LONG,
            Duration.ofMinutes(5).toMillis(),
            ConfigDef.Range.atLeast(0),
            "How long a change that breaks a foreign key goes on waiting after the sink has caught"
                + " up. Only then is it a bad record.")
        .optional(
            FUNCTIONS,
            ConfigDef.Type.STRING,
            "",
            OptionGroup.parsedBy(RowOptions::parseFunctions),
            "`column:function,...` with `last`, `last_non_null`, `first`, `sum`, `count`, `min` or"
                + " `max`. `*` names all other columns.")
        .choice(
            ABSENT_FIELDS,
            Absent.class,
            Absent.KEEP,
            "What an upsert or an update does to a stored column that the record does not mention.")
        .choice(
            ON_DUPLICATE,
            SinkOptions.Tolerance.class,
            SinkOptions.Tolerance.FAIL,
            "Whether an insert that breaks a unique key, as one that a crash replays does, is a bad"
                + " record or is skipped.")
        .optional(
            REPLACE_NULLS,
            ConfigDef.Type.BOOLEAN,
            false,
            "A null field takes its schema's default, if it has one.")
        .shownWith(
            SinkOptions.INSERT_MODE,
            List.of("upsert", "update"),
            SinkOptions.VERSION_FIELD,
            VERSION_COLUMN,
            DELETE_RETENTION,
            FUNCTIONS,
            ABSENT_FIELDS)
        .shownWith(SinkOptions.INSERT_MODE, List.of("insert", ""), ON_DUPLICATE);
  }

  static RowOptions of(
      AbstractConfig config, boolean keyed, boolean exactlyOnce, String versionField) {
    Map<String, MergeFunction> functions = parseFunctions(config.getString(FUNCTIONS));
    String versionColumn = config.getString(VERSION_COLUMN);
    if (!functions.isEmpty() && !keyed) {
      throw new OptionException(FUNCTIONS, "it has no effect on inserts; set insert.mode=upsert");
    } else if (!exactlyOnce && functions.values().stream().anyMatch(MergeFunction::adds)) {
      throw new OptionException(
          FUNCTIONS,
          "a replay would count twice in sum and count; set delivery.guarantee=exactly_once");
    } else if (!versionColumn.isEmpty() && versionField.isEmpty()) {
      throw new OptionException(
          VERSION_COLUMN, "it has no effect without " + SinkOptions.VERSION_FIELD);
    } else if (versionColumn.isEmpty() && !versionField.isEmpty()) {
      List<String> path = QuotedText.split(versionField, '.');
      versionColumn = QuotedText.unquote(path.get(path.size() - 1));
    }
    return new RowOptions(
        OptionGroup.chosen(config, ABSENT_FIELDS, Absent.class) == Absent.NULL,
        OptionGroup.chosen(config, ON_DUPLICATE, SinkOptions.Tolerance.class)
            == SinkOptions.Tolerance.IGNORE,
        config.getBoolean(REPLACE_NULLS),
        versionColumn,
        Duration.ofMillis(config.getLong(DELETE_RETENTION)),
        Duration.ofMillis(config.getLong(FOREIGN_KEY_WAIT)),
        functions);
  }

  @Override
  public RowOptions rows() {
    return this;
  }

  @Override
  public boolean deletesByAppending() {
    return false;
  }

  @Override
  public boolean parsesJsonText() {
    return false;
  }

  /** Whether records are increments to add up, and not states of a row. */
  public boolean adds() {
    return functions.values().stream().anyMatch(MergeFunction::adds);
  }

  private static Map<String, MergeFunction> parseFunctions(String text) {
    Map<String, MergeFunction> functions = new LinkedHashMap<>();
    for (String item : QuotedText.items(text, ',')) {
      List<String> sides = QuotedText.split(item, ':');
      MergeFunction function =
          Stream.of(MergeFunction.values())
              .filter(known -> sides.size() == 2 && known.name().equalsIgnoreCase(sides.get(1)))
              .findAny()
              .orElseThrow(
                  () ->
                      new IllegalArgumentException(
                          "expected column:function with last, last_non_null, first, sum, count,"
                              + " min or max, found "
                              + item));
      if (functions.put(QuotedText.unquote(sides.get(0)), function) != null) {
        throw new IllegalArgumentException(sides.get(0) + " has two functions");
      }
    }
    return functions;
  }

  RowOptions withoutVersions() {
    return new RowOptions(
        nullsAbsentFields,
        ignoresDuplicates,
        replacesNulls,
        "",
        deleteRetention,
        foreignKeyWait,
        functions);
  }
}
