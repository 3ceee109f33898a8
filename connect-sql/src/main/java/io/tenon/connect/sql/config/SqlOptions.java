package io.tenon.connect.sql.config;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.converters.registry.RegistryOptions;
import io.tenon.connect.core.cluster.ClientOptions;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.config.TaskConfigs;
import io.tenon.connect.core.directory.StoreDirectory;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.source.Handover;
import io.tenon.connect.core.value.EpochUnit;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.logical.ScriptPart;
import io.tenon.connect.sql.parser.ParsingException;
import io.tenon.connect.sql.parser.StatementParser;
import io.tenon.connect.sql.planner.ScriptPlanner;
import io.tenon.connect.sql.script.ScriptStatement;
import io.tenon.connect.sql.topic.SchemaRequest;
import io.tenon.connect.sql.topic.SourceInference;
import io.tenon.connect.sql.tree.NodeLocation;
import io.tenon.connect.sql.tree.SemanticException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Type;
import org.jspecify.annotations.Nullable;

/**
 * The options of SqlConnector.
 *
 * @param inferred the schemas of the sources that leave their columns out, each under its {@link
 *     SchemaRequest#storedName}
 * @param registry the options that go to the converters of the formats that have a registry
 * @param epochUnit the units of the bare numbers in time columns, or empty
 * @param deadLetterTopic null if a bad record fails the task
 */
@SuppressWarnings("BadImport") // Only ConfigDef has a Type here.
public record SqlOptions(
    String connector,
    String script,
    Map<String, String> inferred,
    boolean upperCase,
    ClientOptions client,
    Map<String, String> registry,
    String epochUnit,
    Duration emitInterval,
    @Nullable String deadLetterTopic,
    @Nullable Short deadLetterReplicas,
    String lateTopic,
    Duration idleTimeout,
    boolean closesIdleWindows,
    Path stateDirectory,
    long memoryBytes,
    int standbyReplicas,
    Retrier.Policy retry) {
  public static final String SQL = "sql";
  public static final String SERVERS = "bootstrap.servers";
  public static final String CLIENT_PREFIX = "kafka.";
  public static final String DEAD_LETTERS = "errors.deadletterqueue.topic.name";
  public static final String LATE_TOPIC = "late.topic";
  public static final String STATE_DIRECTORY = "state.dir";

  private static final String DEAD_LETTER_REPLICAS =
      "errors.deadletterqueue.topic.replication.factor";
  private static final String IDENTIFIER_CASE = "identifier.case";
  private static final String EMIT_INTERVAL = "emit.interval.ms";
  private static final String IDLE_TIMEOUT = "idle.timeout.ms";
  private static final String IDLE_WINDOWS = "idle.windows";
  private static final String MEMORY = "state.memory.bytes";
  private static final String STANDBYS = "standby.replicas";

  private static final int LONGEST_NAME = 120;

  private enum IdleWindows {
    WAIT,
    CLOSE
  }

  private enum IdentifierCase {
    KEEP,
    UPPER
  }

  public static ConfigDef definition() {
    ConfigDef definition = new ConfigDef();
    OptionGroup script =
        new OptionGroup(definition, "Script")
            .required(
                SQL,
                Type.STRING,
                new ConfigDef.NonEmptyString(),
                "The statements, with semicolons between them.")
            .required(
                SERVERS,
                Type.STRING,
                new ConfigDef.NonEmptyString(),
                "The brokers, since Connect tells a plugin nothing of its own. Any setting of their"
                    + " clients, such as those of SASL and TLS, goes after `"
                    + CLIENT_PREFIX
                    + "`.")
            .choice(
                IDENTIFIER_CASE,
                IdentifierCase.class,
                IdentifierCase.KEEP,
                "`keep` gives fields and default topics the script's spelling. `upper` puts every"
                    + " name that is not quoted in capitals, as ksqlDB does.")
            .optional(
                EMIT_INTERVAL,
                Type.LONG,
                500L,
                ConfigDef.Range.between(0, 300_000),
                "A table's changed rows are sent at least this often. With 0, every update is"
                    + " sent.");
    Temporals.defineEpochUnit(
        script,
        "What a bare number counts in a source's TIMESTAMP or TIME column. Unless this is set, it"
            + " is milliseconds. In a Debezium event with no schema, a number that is unlikely as"
            + " milliseconds is a bad record.");
    new OptionGroup(definition, "Bad records")
        .optional(
            DEAD_LETTERS,
            Type.STRING,
            "",
            "With `errors.tolerance=all`, the topic for bad records. Otherwise a bad record fails"
                + " the task.")
        .optional(
            DEAD_LETTER_REPLICAS,
            Type.SHORT,
            null,
            OptionGroup.positive(),
            "The replicas of that topic, if it has to be created. By default the brokers decide.");
    defineTime(definition);
    new OptionGroup(definition, "State")
        .optional(
            STATE_DIRECTORY,
            Type.STRING,
            "",
            "Where the local stores go. By default `tenon-connect` in the JVM's temporary folder.")
        .optional(
            MEMORY,
            Type.LONG,
            512L << 20,
            ConfigDef.Range.atLeast(16L << 20),
            "The memory of all the stores of a worker's scripts that have this same value. Half is"
                + " RocksDB's. The other half is on the heap, but never more than a quarter of it.")
        .optional(
            STANDBYS,
            Type.INT,
            0,
            ConfigDef.Range.atLeast(0),
            "How many other tasks keep a copy of each store, in order to take over sooner.");
    RegistryOptions.define(definition);
    return definition;
  }

  /** Throws {@link OptionException}. */
  public static SqlOptions of(Map<String, String> options) {
    AbstractConfig config = new AbstractConfig(definition(), options, false);
    ConfigDef registryDefinition = new ConfigDef();
    RegistryOptions.define(registryDefinition);
    Map<String, String> registry = new HashMap<>(options);
    registry
        .keySet()
        .removeIf(
            name ->
                !registryDefinition.names().contains(name) && !name.startsWith("schema.registry."));
    return new SqlOptions(
        TaskConfigs.connectorName(options),
        // The parsed option is trimmed, which would shift the lines that errors name.
        requireNonNull(options.get(SQL)),
        Map.of(),
        OptionGroup.chosen(config, IDENTIFIER_CASE, IdentifierCase.class) == IdentifierCase.UPPER,
        ClientOptions.of(config, SERVERS, CLIENT_PREFIX),
        registry,
        OptionValues.text(options, EpochUnit.OPTION),
        Duration.ofMillis(config.getLong(EMIT_INTERVAL)),
        deadLetterTopic(config.getString(DEAD_LETTERS), Handover.toleratesErrors(options)),
        config.getShort(DEAD_LETTER_REPLICAS),
        lateTopic(config.getString(LATE_TOPIC), TaskConfigs.connectorName(options)),
        Duration.ofMillis(config.getLong(IDLE_TIMEOUT)),
        OptionGroup.chosen(config, IDLE_WINDOWS, IdleWindows.class) == IdleWindows.CLOSE,
        StoreDirectory.home(config.getString(STATE_DIRECTORY)),
        config.getLong(MEMORY),
        config.getInt(STANDBYS),
        Retrier.Policy.of(config));
  }

  /** Returns the same options with the schemas that answer {@link #schemaRequests}. */
  public SqlOptions withInferred(Map<String, String> schemas) {
    return new SqlOptions(
        connector,
        script,
        schemas,
        upperCase,
        client,
        registry,
        epochUnit,
        emitInterval,
        deadLetterTopic,
        deadLetterReplicas,
        lateTopic,
        idleTimeout,
        closesIdleWindows,
        stateDirectory,
        memoryBytes,
        standbyReplicas,
        retry);
  }

  /** Returns the registered schemas that {@link #plan} needs. Throws {@link OptionException}. */
  public List<SchemaRequest> schemaRequests() {
    List<SchemaRequest> requests = new ArrayList<>();
    Function<SchemaRequest, String> recorder =
        request -> {
          requests.add(request);
          return SchemaRequest.NO_SCHEMA;
        };
    withStatements(all -> ScriptPlanner.complete(all, new SourceInference(recorder, upperCase)));
    return requests;
  }

  /** Returns the names of the statements that have a query. Throws {@link OptionException}. */
  public List<String> queryNames() {
    return withStatements(ScriptPlanner::queryNames);
  }

  /** Parses and plans the script. Throws {@link OptionException}. */
  public LogicalPlan plan() {
    return plan(null);
  }

  /** Does the same for a part of the script, or for all of it if that is null. */
  public LogicalPlan plan(@Nullable ScriptPart part) {
    SourceInference inference =
        new SourceInference(
            request -> inferred.getOrDefault(request.storedName(), SchemaRequest.NO_SCHEMA),
            upperCase);
    LogicalPlan plan =
        withStatements(all -> ScriptPlanner.plan(ScriptPlanner.complete(all, inference), part));
    if (plan.sinks().isEmpty() && plan.insertedRows().isEmpty()) {
      throw new OptionException(
          SQL, "the script computes nothing; add a CREATE STREAM or CREATE TABLE with AS SELECT");
    }
    return plan;
  }

  private <T> T withStatements(Function<List<ScriptStatement>, T> work) {
    try {
      return work.apply(StatementParser.parseScript(script, upperCase));
    } catch (ParsingException | SemanticException e) {
      throw new OptionException(SQL, String.valueOf(e.getMessage()));
    }
  }

  /** Returns the error for a mistake at a place in the script. */
  public static OptionException mistake(NodeLocation location, String problem) {
    return new OptionException(SQL, location + ": " + problem);
  }

  /** Returns a connector's name in a form that can be part of a topic's, and is still its own. */
  public static String inTopicName(String connector) {
    String legal = connector.replaceAll("[^A-Za-z0-9._-]", "_");
    return legal.equals(connector) && legal.length() <= LONGEST_NAME
        ? legal
        : legal.substring(0, Math.min(legal.length(), LONGEST_NAME))
            + "-"
            + HexFormat.of().toHexDigits(connector.hashCode());
  }

  /** The options may hold secrets. */
  @Override
  public String toString() {
    return connector;
  }

  private static void defineTime(ConfigDef definition) {
    new OptionGroup(definition, "Time")
        .optional(
            LATE_TOPIC,
            Type.STRING,
            "",
            "The topic for records that come after their window has closed. By default it is the"
                + " connector's name and `-late`.")
        .optional(
            IDLE_TIMEOUT,
            Type.LONG,
            60_000L,
            ConfigDef.Range.atLeast(1),
            "A partition that has been read to its end, and has had no good record for this long,"
                + " no longer keeps windows open.")
        .choice(
            IDLE_WINDOWS,
            IdleWindows.class,
            IdleWindows.WAIT,
            "What event time does while all partitions are idle. With `wait` it stands still, so"
                + " the last windows stay open. With `close` it goes on with the clock.");
  }

  private static @Nullable String deadLetterTopic(String topic, boolean toleratesErrors) {
    if (topic.isEmpty() && toleratesErrors) {
      throw new OptionException(
          DEAD_LETTERS, "errors.tolerance=all needs it, so that no bad record vanishes");
    }
    requireTopicName(DEAD_LETTERS, topic);
    return toleratesErrors ? topic : null;
  }

  private static String lateTopic(String stated, String connector) {
    requireTopicName(LATE_TOPIC, stated);
    return stated.isEmpty() ? inTopicName(connector) + "-late" : stated;
  }

  private static void requireTopicName(String option, String topic) {
    if (!topic.isEmpty() && !Records.isTopicName(topic)) {
      throw new OptionException(
          option,
          "a topic's name has 1 to 249 ASCII letters, digits, dots, hyphens and underscores");
    }
  }
}
