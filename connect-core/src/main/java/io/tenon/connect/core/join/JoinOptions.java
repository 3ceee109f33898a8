package io.tenon.connect.core.join;

import io.tenon.connect.core.changelog.OnFiltered;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.record.FieldPath;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.text.QuotedText;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The options that every lookup has.
 *
 * @param select empty to select every column but the join columns
 * @param lateRowMs how long after a record's timestamp the join waits for a missing row
 */
public record JoinOptions(
    List<Condition> on,
    List<SelectedColumn> select,
    @Nullable String into,
    boolean inner,
    OnFiltered onFiltered,
    Matches matches,
    long lateRowMs,
    Retrier.Policy retry) {

  public static final String ON = "on";
  public static final String SELECT = "select";
  private static final String INTO = "into";
  private static final String JOIN_TYPE = "join.type";

  private static final String MATCHES = "multiple.matches";
  private static final String LATE_ROW = "lookup.miss.retry.timeout.ms";
  private static final String LEAST_RETRIES = "lookup.max-retries";
  private static final long MAX_LATE_ROW_MS = 3_600_000;

  /** The value at a path of the record must equal a column. */
  public record Condition(String path, String column) {}

  /** A selected column. The alias is null if the column keeps its name in the output. */
  public record SelectedColumn(String column, @Nullable String alias) {}

  /** What becomes of a record whose key has several rows. */
  public enum Matches {
    FAIL,
    FIRST,
    ARRAY,
    EACH;

    /**
     * How many rows to fetch for a key. Where too many rows are an error, it is one more than the
     * limit, so that the excess shows.
     */
    public int rowsNeeded() {
      return switch (this) {
        case FIRST -> 1;
        case FAIL -> 2;
        case ARRAY, EACH -> LookupTable.MAX_ROWS + 1;
      };
    }
  }

  private enum JoinType {
    LEFT,
    INNER
  }

  public static void define(ConfigDef definition) {
    OptionGroup group =
        new OptionGroup(definition, "Join")
            .required(
                ON,
                ConfigDef.Type.STRING,
                OptionGroup.parsedBy(JoinOptions::parseOn),
                "`path=column,...`. A path is `a.b` in the value, `key`, `key.a` or `header.name`."
                    + " Backticks quote a name.")
            .optional(
                SELECT,
                ConfigDef.Type.STRING,
                "",
                OptionGroup.parsedBy(JoinOptions::parseSelect),
                "The columns to take, as in `name, tier AS customer_tier`. By default all but the"
                    + " join's.")
            .optional(
                INTO,
                ConfigDef.Type.STRING,
                "",
                "A new field to hold the joined row. By default its columns are added beside the"
                    + " record's fields.")
            .choice(
                JOIN_TYPE,
                JoinType.class,
                JoinType.LEFT,
                "Whether a record with no row gets nulls or is filtered out.");
    OnFiltered.define(group, "an inner join");
    group
        .shownWith(JOIN_TYPE, List.of("inner"), OnFiltered.OPTION)
        .choice(
            MATCHES,
            Matches.class,
            Matches.FAIL,
            "Whether several rows make a bad record, give the first, give an array in `into`,"
                + " or, in a stage, give one record each.")
        .optional(
            LATE_ROW,
            ConfigDef.Type.LONG,
            0L,
            ConfigDef.Range.between(0, MAX_LATE_ROW_MS),
            "Waits for a missing row until this long after the record's timestamp, and never"
                + " longer than this.")
        .optional(
            LEAST_RETRIES,
            ConfigDef.Type.INT,
            0,
            ConfigDef.Range.atLeast(0),
            "Retries in an outage that are made even when `retry.timeout.ms` has passed.");
    Retrier.Policy.define(group, Duration.ofMinutes(2));
  }

  public static JoinOptions of(AbstractConfig config, boolean inStage) {
    String into = config.getString(INTO);
    Matches matches = OptionGroup.chosen(config, MATCHES, Matches.class);
    if (matches == Matches.EACH && !inStage) {
      throw new OptionException(
          MATCHES,
          "a transform gives one record at most; use array, or list the lookup under a Tenon"
              + " connector's stages");
    } else if (matches == Matches.ARRAY && into.isEmpty()) {
      throw new OptionException(INTO, MATCHES + "=array needs it, to name the array");
    }
    return new JoinOptions(
        parseOn(config.getString(ON)),
        parseSelect(config.getString(SELECT)),
        into.isEmpty() ? null : QuotedText.unquote(into),
        OptionGroup.chosen(config, JOIN_TYPE, JoinType.class) == JoinType.INNER,
        OnFiltered.of(config),
        matches,
        config.getLong(LATE_ROW),
        Retrier.Policy.of(config).withMinRetries(config.getInt(LEAST_RETRIES)));
  }

  /**
   * Returns the index of the column that an option names. Throws {@link OptionException} if the
   * table has no such column.
   */
  public static int column(String name, List<String> columns, String option, Object table) {
    int column = Names.indexOf(name, columns, problem -> new OptionException(option, problem));
    if (column < 0) {
      throw new OptionException(
          option, "it names " + Names.quote(name) + ", but " + table + " has only " + columns);
    }
    return column;
  }

  /**
   * Adds a selected column under its output name. Throws {@link OptionException} if another column
   * has that name.
   */
  public static void addColumn(List<Field> selected, String name, @Nullable Schema schema) {
    if (selected.stream().map(Field::name).anyMatch(name::equals)) {
      throw new OptionException(SELECT, "it gives two columns the name " + Names.quote(name));
    }
    selected.add(new Field(name, selected.size(), schema));
  }

  private static List<Condition> parseOn(String text) {
    List<Condition> conditions = new ArrayList<>();
    for (String item : QuotedText.items(text, ',')) {
      List<String> sides = QuotedText.split(item, '=');
      if (sides.size() != 2) {
        throw new IllegalArgumentException("expected path=column, found " + item);
      }
      // The names in a path keep their quotes, for a lookup that can follow one.
      boolean isPath = QuotedText.split(sides.get(1), '.').size() > 1;
      conditions.add(
          new Condition(
              FieldPath.parse(sides.get(0)).toString(),
              isPath ? sides.get(1) : QuotedText.unquote(sides.get(1))));
    }
    if (conditions.isEmpty()) {
      throw new IllegalArgumentException("expected path=column, as in customer_id=id");
    }
    return conditions;
  }

  private static List<SelectedColumn> parseSelect(String text) {
    List<SelectedColumn> selections = new ArrayList<>();
    for (String item : text.equals("*") ? List.<String>of() : QuotedText.items(text, ',')) {
      List<String> words = QuotedText.items(item, ' ');
      boolean aliased = words.size() == 3 && words.get(1).equalsIgnoreCase("as");
      if (words.size() != 1 && !aliased) {
        throw new IllegalArgumentException("expected a column, or column AS name, found " + item);
      }
      selections.add(
          new SelectedColumn(
              QuotedText.unquote(words.get(0)), aliased ? QuotedText.unquote(words.get(2)) : null));
    }
    return selections;
  }
}
