package io.tenon.connect.jdbc.lookup;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.TransformOptions;
import io.tenon.connect.core.config.UnsupportedOptions;
import io.tenon.connect.core.join.JoinOptions;
import io.tenon.connect.core.join.cache.CacheOptions;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.text.QuotedText;
import io.tenon.connect.jdbc.connection.JdbcConnectionOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/**
 * The JDBC lookup's configuration. It has either a table or a query.
 *
 * @param order the order of the rows that match one key
 */
public record JdbcLookupOptions(
    JdbcConnectionOptions connection,
    @Nullable TableName table,
    String query,
    List<Ordering> order,
    JoinOptions join,
    CacheOptions cache) {
  static final String TABLE = "table";
  static final String QUERY = "query";
  static final String ORDER = "order.by";

  private static final String USE_INSTEAD_OF_FLINKS = "it is Flink's name; use ";
  private static final UnsupportedOptions UNSUPPORTED =
      new UnsupportedOptions()
          .refuse("url", USE_INSTEAD_OF_FLINKS + JdbcConnectionOptions.URL)
          .refuse("username", USE_INSTEAD_OF_FLINKS + JdbcConnectionOptions.USER)
          .refuse("password", USE_INSTEAD_OF_FLINKS + JdbcConnectionOptions.PASSWORD)
          .refuse("table-name", USE_INSTEAD_OF_FLINKS + TABLE);

  /** A column of {@code order.by}. */
  public record Ordering(String column, boolean descending, boolean nullsFirst) {}

  public static ConfigDef definition() {
    ConfigDef definition = new ConfigDef();
    JdbcConnectionOptions.define(definition);
    new OptionGroup(definition, "Table")
        .optional(
            TABLE,
            ConfigDef.Type.STRING,
            "",
            OptionGroup.parsedBy(JdbcLookupOptions::parseTable),
            "The table or view to join to, as `table` or `schema.table`.")
        .optional(
            QUERY,
            ConfigDef.Type.STRING,
            "",
            "In place of `table`, a SELECT whose result is joined to. It takes no parameters: `on`"
                + " names the columns to match.")
        .optional(
            ORDER,
            ConfigDef.Type.STRING,
            "",
            OptionGroup.parsedBy(JdbcLookupOptions::parseOrder),
            "The order of a key's rows, as in `valid_from DESC NULLS LAST, id`. By default the"
                + " table's primary key.");
    JoinOptions.define(definition);
    CacheOptions.define(definition);
    return definition;
  }

  public static JdbcLookupOptions of(Map<String, ?> options, boolean inStage) {
    UNSUPPORTED.enforce(options);
    AbstractConfig config = TransformOptions.read(definition(), options, "connection.");
    TableName table = parseTable(config.getString(TABLE));
    String query = config.getString(QUERY);
    if ((table == null) == query.isEmpty()) {
      throw new OptionException(
          table == null ? TABLE : QUERY, "set either " + TABLE + " or " + QUERY);
    }
    JdbcConnectionOptions connection = JdbcConnectionOptions.of(config);
    return new JdbcLookupOptions(
        connection,
        table,
        query,
        parseOrder(config.getString(ORDER)),
        JoinOptions.of(config, inStage),
        CacheOptions.of(config, connection.temporals().zone()));
  }

  /** The name of the option that gives the table or the query. */
  String sourceOption() {
    return table == null ? QUERY : TABLE;
  }

  private static @Nullable TableName parseTable(String text) {
    return text.isEmpty() ? null : TableName.parse(text);
  }

  private static List<Ordering> parseOrder(String text) {
    List<Ordering> order = new ArrayList<>();
    for (String item : QuotedText.items(text, ',')) {
      List<String> words = QuotedText.items(item, ' ');
      String direction = String.join(" ", words.subList(1, words.size())).toUpperCase(Locale.ROOT);
      if (!direction.matches("(ASC|DESC)? ?(NULLS (FIRST|LAST))?")) {
        throw new IllegalArgumentException(
            "expected a column, and then ASC or DESC, and NULLS FIRST or LAST, found " + item);
      }
      order.add(
          new Ordering(
              QuotedText.unquote(words.get(0)),
              direction.startsWith("DESC"),
              direction.equals("DESC") || direction.endsWith("FIRST")));
    }
    return order;
  }
}
