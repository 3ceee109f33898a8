package io.tenon.connect.jdbc.source.config;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.store.KeyChangeStore;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.jdbc.source.table.TableId;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/**
 * What the source reads: the tables that these options choose, or a query.
 *
 * @param qualifies whether a table may be outside the session's own schema
 * @param stateTables the bare names of the tables in which connectors keep their own state
 */
public record TableSelection(
    List<TableName> whitelist,
    List<TableName> blacklist,
    List<Pattern> included,
    List<Pattern> excluded,
    @Nullable String catalog,
    @Nullable String schemaPattern,
    List<String> types,
    boolean qualifies,
    String query,
    String topicPrefix,
    long discoveryMs,
    List<String> stateTables) {
  public static final String WHITELIST = "table.whitelist";
  public static final String INCLUDED = "table.include.list";
  public static final String TYPES = "table.types";
  public static final String QUERY = "query";
  static final String TOPIC_PREFIX = "topic.prefix";
  private static final String BLACKLIST = "table.blacklist";
  private static final String EXCLUDED = "table.exclude.list";
  private static final String CATALOG = "catalog.pattern";
  public static final String SCHEMA = "schema.pattern";
  private static final String QUALIFIES = "table.names.qualify";
  private static final String DISCOVERY = "table.poll.interval.ms";

  static void define(ConfigDef definition) {
    new OptionGroup(definition, "Tables")
        .optional(
            WHITELIST,
            ConfigDef.Type.LIST,
            "",
            "The tables to read, each as `table` or `schema.table`. With no list at all, every"
                + " table is read.")
        .optional(BLACKLIST, ConfigDef.Type.LIST, "", "In place of that, the tables not to read.")
        .optional(
            INCLUDED,
            ConfigDef.Type.LIST,
            "",
            "In place of those two, regular expressions that match all of `schema.table`.")
        .optional(
            EXCLUDED, ConfigDef.Type.LIST, "", "Regular expressions of the tables to leave out.")
        .optional(
            SCHEMA,
            ConfigDef.Type.STRING,
            null,
            "The schemas to look in, as a pattern of LIKE. By default all.")
        .optional(
            CATALOG,
            ConfigDef.Type.STRING,
            null,
            "The database to look in. By default the URL's, and any that a list names.")
        .optional(
            TYPES,
            ConfigDef.Type.LIST,
            "TABLE",
            "The kinds to read, as the driver calls them: `TABLE`, `VIEW`, `PARTITIONED TABLE`,"
                + " `MATERIALIZED VIEW` and so on.")
        .optional(
            QUALIFIES,
            ConfigDef.Type.BOOLEAN,
            true,
            "With `false`, only the session's own schema is looked in.")
        .optional(
            DISCOVERY,
            ConfigDef.Type.LONG,
            60_000L,
            ConfigDef.Range.between(1, Integer.MAX_VALUE),
            "How often to look for new tables.")
        .optional(
            QUERY,
            ConfigDef.Type.STRING,
            "",
            "A SELECT to read in place of tables. It may have a WHERE of its own.")
        .optional(
            TOPIC_PREFIX,
            ConfigDef.Type.STRING,
            "",
            "A table's topic is this and then [its name](jdbc-source.md#topics). With `query`, it"
                + " is the whole name.");
  }

  static TableSelection of(AbstractConfig config) {
    List<String> lists =
        Stream.of(WHITELIST, BLACKLIST, INCLUDED, EXCLUDED)
            .filter(option -> !SourceOptions.items(config, option).isEmpty())
            .toList();
    String query = config.getString(QUERY);
    if (!query.isEmpty() && !lists.isEmpty()) {
      throw new OptionException(QUERY, "it cannot stand beside " + lists.get(0));
    } else if (lists.size() > 1 && !lists.get(0).equals(INCLUDED)) {
      throw new OptionException(lists.get(1), "it cannot stand beside " + lists.get(0));
    }
    String prefix = config.getString(TOPIC_PREFIX);
    if (!Records.isTopicName(query.isEmpty() ? prefix + "t" : prefix)) {
      throw new OptionException(
          TOPIC_PREFIX,
          "it must "
              + (query.isEmpty() ? "start" : "be")
              + " a topic's name, in ASCII letters, digits, dots, hyphens and underscores");
    }
    return new TableSelection(
        SourceOptions.items(config, WHITELIST, TableName::parse),
        SourceOptions.items(config, BLACKLIST, TableName::parse),
        SourceOptions.items(config, INCLUDED, TableSelection::pattern),
        SourceOptions.items(config, EXCLUDED, TableSelection::pattern),
        unlessEmpty(config.getString(CATALOG)),
        unlessEmpty(config.getString(SCHEMA)),
        SourceOptions.items(config, TYPES, type -> type.toUpperCase(Locale.ROOT)),
        config.getBoolean(QUALIFIES),
        query,
        prefix,
        config.getLong(DISCOVERY),
        List.of(
            "tenon_offsets",
            KeyChangeStore.TABLE,
            RecordOptions.DEFAULT_KEYS_TABLE,
            config.getString(RecordOptions.KEYS_TABLE).replaceFirst(".*\\.", "")));
  }

  static Pattern pattern(String expression) {
    return Pattern.compile(expression, Pattern.CASE_INSENSITIVE);
  }

  /**
   * Whether a connector keeps its own state in the table. Such a table is read only if the
   * whitelist names it.
   */
  public boolean isState(TableId table) {
    return stateTables.stream().anyMatch(table.name()::equalsIgnoreCase);
  }

  /** The option on which to report a table that cannot be read. */
  public String option() {
    if (!query.isEmpty()) {
      return QUERY;
    }
    return included.isEmpty() && excluded.isEmpty() ? WHITELIST : INCLUDED;
  }

  private static @Nullable String unlessEmpty(@Nullable String text) {
    return text == null || text.isEmpty() ? null : text;
  }
}
