package io.tenon.connect.clickhouse.config;

import io.tenon.connect.clickhouse.connection.ClickHouseConnectionOptions;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.TaskConfigs;
import io.tenon.connect.core.config.UnsupportedOptions;
import io.tenon.connect.core.config.Validation;
import io.tenon.connect.core.sink.config.AppendOptions;
import io.tenon.connect.core.sink.config.SinkDefinition;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.config.UnsupportedSinkOptions;
import io.tenon.connect.core.stage.StageOptions;
import io.tenon.connect.core.value.Temporals;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/**
 * The ClickHouse sink's configuration.
 *
 * @param usesColumnUnit whether a bare number for a time is in the unit of its column
 * @param truncatesTimes whether a time may lose digits of a second that its column does not keep
 * @param timeFormats the patterns of times as text, by column name in any letter case
 * @param cluster empty unless tables are created and altered on a cluster
 * @param srid the spatial reference system of the geo columns
 */
public record ClickHouseSinkOptions(
    String connector,
    ClickHouseConnectionOptions connection,
    SinkOptions sink,
    Temporals temporals,
    boolean usesColumnUnit,
    boolean truncatesTimes,
    Map<String, DateTimeFormatter> timeFormats,
    List<String> immutableColumns,
    String cluster,
    boolean structsAsJson,
    int srid,
    String stateTable) {
  /** The name under which every replay keeps its intents, so that they outlive its connector. */
  private static final String REPLAYS = "(replay)";

  public static final String IMMUTABLE = "immutable.columns";
  public static final String STATE_TABLE = "state.table";

  public static final String TIME_ROUNDING = "time.rounding";
  public static final String SRID = "geo.srid";
  private static final String TIME_FORMATS = "dateTimeFormats";
  private static final String UNIT_OF_COLUMN = "epoch.unit.of.column";
  private static final String CLUSTER = "clusterName";
  private static final String STRUCTS_AS_JSON = "auto.evolve.struct.to.json";
  private static final int WGS_84 = 4326;
  private static final String BY_JDBC = "it is an option of the JDBC sink; use ";

  private static final UnsupportedOptions REFUSALS =
      UnsupportedSinkOptions.common()
          .and(OfficialOptions.REFUSALS)
          .and(AltinityOptions.REFUSALS)
          .refuse(
              "absent.fields",
              "an upsert is a whole new row, so an absent field takes its default",
              "null")
          .refuse(
              "on.duplicate", "ClickHouse has no unique keys; set delivery.guarantee=exactly_once")
          .refuse(
              "merge.functions", "use an AggregatingMergeTree with SimpleAggregateFunction columns")
          .refuse("version.column", "the table's engine names its version column; leave it out")
          .refuse("replace.null.with.default", "a null stays null; leave it out", "false")
          .rename("max.retries", "retryCount", "0")
          .refuse("offsets.table", BY_JDBC + STATE_TABLE)
          .refuse("connection.url", BY_JDBC + "hostname, port and database")
          .refuse("connection.user", BY_JDBC + "username")
          .refuse("connection.password", BY_JDBC + "password");

  private enum TimeRounding {
    FAIL,
    DOWN
  }

  public static ConfigDef definition() {
    ConfigDef definition = new ConfigDef();
    ClickHouseConnectionOptions.define(definition);
    SinkDefinition.defineForAppends(definition);
    OptionGroup group =
        new OptionGroup(definition, "ClickHouse")
            .optional(
                IMMUTABLE,
                ConfigDef.Type.LIST,
                "",
                "Columns outside the key that never change and that every delete gives. An upsert's"
                    + " table may be ordered, partitioned or expired by them.")
            .optional(
                STATE_TABLE,
                ConfigDef.Type.STRING,
                "tenon_intents",
                new ConfigDef.NonEmptyString(),
                "The table in `database` that `exactly_once` keeps its intents in. Connectors can"
                    + " share it.")
            .optional(
                CLUSTER,
                ConfigDef.Type.STRING,
                "",
                "Create and alter tables `ON CLUSTER`, with replicated engines.")
            .optional(
                STRUCTS_AS_JSON,
                ConfigDef.Type.BOOLEAN,
                false,
                "Give a new column for an object the type `JSON`, and not `String`.")
            .optional(
                SRID,
                ConfigDef.Type.INT,
                WGS_84,
                ConfigDef.Range.atLeast(0),
                "The SRID of the geo columns, which store none. A geometry with another is a bad"
                    + " record.")
            .optional(
                TIME_FORMATS,
                ConfigDef.Type.STRING,
                "",
                OptionGroup.parsedBy(ClickHouseSinkOptions::parseFormats),
                "`column=pattern;...` in the patterns of Java's DateTimeFormatter, for dates and"
                    + " times as text. With no zone they are in UTC.");
    Temporals.define(group);
    group.optional(
        UNIT_OF_COLUMN,
        ConfigDef.Type.BOOLEAN,
        false,
        "A bare number counts in its column's own unit, unless `epoch.unit` names the column.");
    group.choice(
        TIME_ROUNDING,
        TimeRounding.class,
        TimeRounding.FAIL,
        "Whether a time with more digits of a second than its column keeps is a bad record, or is"
            + " cut.");
    OfficialOptions.define(definition);
    StageOptions.define(definition);
    return definition;
  }

  /** Throws {@link OptionException}. */
  public static ClickHouseSinkOptions of(Map<String, String> options) {
    AbstractConfig submitted = new AbstractConfig(definition(), options, false);
    ClickHouseConnectionOptions connection = ClickHouseConnectionOptions.of(submitted);
    AbstractConfig config =
        new AbstractConfig(definition(), OfficialOptions.translate(submitted, connection), false);
    SinkOptions sink = SinkOptions.forAppends(config, OfficialOptions.databaseSeparator(config));
    ServerSettings.check(connection.settings(), ((AppendOptions) sink.store()).keepsIntents());
    return new ClickHouseSinkOptions(
        sink.replay().enabled() ? REPLAYS : TaskConfigs.connectorName(options),
        connection,
        OfficialOptions.withRetries(config, sink),
        Temporals.of(config),
        config.getBoolean(UNIT_OF_COLUMN),
        OptionGroup.chosen(config, TIME_ROUNDING, TimeRounding.class) == TimeRounding.DOWN,
        parseFormats(config.getString(TIME_FORMATS)),
        config.getList(IMMUTABLE),
        config.getString(CLUSTER),
        config.getBoolean(STRUCTS_AS_JSON),
        config.getInt(SRID),
        config.getString(STATE_TABLE));
  }

  /** The checks of submitted options that need no server. */
  public static Validation validation(Map<String, String> submitted) {
    Validation validation = Validation.ofConnector(definition(), submitted, REFUSALS);
    validation.then(
        () ->
            ClickHouseConnectionOptions.requireKnownProperties(
                new AbstractConfig(definition(), submitted, false)));
    return validation;
  }

  public String onCluster() {
    return cluster.isEmpty() ? "" : " ON CLUSTER " + ClickHouseSyntax.name(cluster);
  }

  private static Map<String, DateTimeFormatter> parseFormats(String text) {
    Map<String, DateTimeFormatter> formats = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String item : text.split(";", -1)) {
      String[] sides = item.split("=", 2);
      if (sides.length == 2) {
        // Parse strictly, so that the 30th of February is refused. Strict parsing of "yyyy" needs
        // an era.
        formats.put(
            sides[0].strip(),
            new DateTimeFormatterBuilder()
                .parseCaseInsensitive()
                .appendPattern(sides[1].strip())
                .parseDefaulting(ChronoField.ERA, 1)
                .toFormatter(Locale.US)
                .withResolverStyle(ResolverStyle.STRICT));
      } else if (!item.isBlank()) {
        throw new IllegalArgumentException("expected column=pattern, found " + item.strip());
      }
    }
    return formats;
  }

  public AppendOptions appends() {
    return (AppendOptions) sink.store();
  }
}
