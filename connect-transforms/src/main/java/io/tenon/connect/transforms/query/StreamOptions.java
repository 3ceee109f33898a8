package io.tenon.connect.transforms.query;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cluster.ClientOptions;
import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.config.TaskConfigs;
import io.tenon.connect.core.config.TransformOptions;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.format.MessageFormat;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.source.Handover;
import io.tenon.connect.core.stage.StageOptions;
import io.tenon.connect.transforms.format.Format;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.TopicConfig;

/**
 * The options of StreamQueryConnector.
 *
 * @param growthMerge how long producers may take to learn that a topic has grown
 * @param heartbeatTopic empty if there is none
 * @param deadLetterTopic empty if there is none
 * @param binaryHeaders whether the connector's header converter writes bytes unchanged
 */
public record StreamOptions(
    String name,
    ClientOptions client,
    List<String> sources,
    Format keys,
    Format values,
    Duration growthMerge,
    String topic,
    boolean keepsPartitions,
    String heartbeatTopic,
    long heartbeatMs,
    String deadLetterTopic,
    boolean binaryHeaders,
    Retrier.Policy retry) {
  static final String SOURCES = "source.topics";
  static final String TOPIC = "topic";
  static final String DEAD_LETTERS = "errors.deadletterqueue.topic.name";
  private static final String SERVERS = "source.bootstrap.servers";
  private static final String CONSUMER = "source.consumer.";
  private static final String KEY_FORMAT = "source.key.format";
  private static final String VALUE_FORMAT = "source.value.format";
  private static final String GROWTH_MERGE = "source.growth.merge.ms";

  private static final String PARTITIONING = "partitioning";
  private static final String HEARTBEATS = "heartbeat.topic";
  private static final String HEARTBEAT_INTERVAL = "heartbeat.interval.ms";

  private static final String ON_UNSENT = "on.unsent.result";

  private enum OnUnsent {
    FAIL,
    SKIP
  }

  private enum Partitioning {
    KEEP,
    KEY
  }

  public static ConfigDef definition() {
    ConfigDef definition = new ConfigDef();
    ConfigDef.Validator oneTopic = OptionGroup.parsedBy(StreamOptions::checkName);
    OptionGroup source =
        new OptionGroup(definition, "Source")
            .required(
                SOURCES,
                ConfigDef.Type.STRING,
                OptionGroup.parsedBy(StreamOptions::parseTopics),
                "The topics to read, with commas between them.");
    ClientOptions.define(source, SERVERS, CONSUMER);
    Format.define(
        source,
        KEY_FORMAT,
        MessageFormat.KAFKA,
        "How keys are read. The connector's `key.converter` writes them.");
    Format.define(
        source,
        VALUE_FORMAT,
        MessageFormat.JSON,
        "How values are read. The connector's `value.converter` writes them.");
    source.optional(
        GROWTH_MERGE,
        ConfigDef.Type.LONG,
        Duration.ofMinutes(6).toMillis(),
        ConfigDef.Range.atLeast(0),
        "How long one task merges new records by timestamp after a topic has grown. It must be"
            + " longer than the `metadata.max.age.ms` of the topic's producers.");
    Retrier.Policy.define(source, Duration.ofMinutes(5));
    StageOptions.define(definition);
    new OptionGroup(definition, "Output")
        .required(
            TOPIC,
            ConfigDef.Type.STRING,
            ConfigDef.CompositeValidator.of(new ConfigDef.NonEmptyString(), oneTopic),
            "The topic to write, for each record that no stage routes to another.")
        .choice(
            PARTITIONING,
            Partitioning.class,
            null,
            "`keep` gives a record whose key is unchanged the partition that it had, if both topics"
                + " have as many. `key` leaves every keyed record to the producer. The default is"
                + " `keep`, unless the connector has `transforms`, which may change keys unseen.")
        .optional(
            HEARTBEATS,
            ConfigDef.Type.STRING,
            "",
            oneTopic,
            "A topic for empty records that carry offsets past what the stages filter out. It must"
                + " not be compacted.")
        .optional(
            HEARTBEAT_INTERVAL,
            ConfigDef.Type.LONG,
            10_000L,
            ConfigDef.Range.atLeast(1),
            "How often a partition that needs a heartbeat gets one.")
        .optional(
            DEAD_LETTERS,
            ConfigDef.Type.STRING,
            "",
            oneTopic,
            "A topic of the source's cluster for bad records, as they came. With none, a bad record"
                + " fails the task.")
        .choice(
            ON_UNSENT,
            OnUnsent.class,
            OnUnsent.FAIL,
            "What becomes of a result that the worker cannot transform, convert or send. `skip`"
                + " goes with `errors.tolerance=all`, and loses that result.");
    return definition;
  }

  /** Throws {@link OptionException}. */
  public static StreamOptions of(Map<String, String> options) {
    ConfigDef definition = definition();
    Map<String, String> ofSource = new HashMap<>(options);
    ofSource
        .keySet()
        .removeIf(name -> !name.startsWith("source.") && !definition.names().contains(name));
    AbstractConfig config =
        TransformOptions.read(definition, ofSource, CONSUMER, KEY_FORMAT + ".", VALUE_FORMAT + ".");
    List<String> sources = parseTopics(config.getString(SOURCES));
    Set<String> taken = new HashSet<>();
    for (String option : List.of(TOPIC, HEARTBEATS, DEAD_LETTERS)) {
      String written = config.getString(option);
      if (sources.contains(written)) {
        throw new OptionException(
            option,
            "it is also in "
                + SOURCES
                + ", so the connector would read its own output without end");
      } else if (!written.isEmpty() && !taken.add(written)) {
        throw new OptionException(option, "it needs a topic of its own");
      }
    }
    return new StreamOptions(
        TaskConfigs.connectorName(options),
        ClientOptions.of(config, SERVERS, CONSUMER),
        sources,
        requireNonNull(Format.of(config, KEY_FORMAT, true)),
        requireNonNull(Format.of(config, VALUE_FORMAT, false)),
        Duration.ofMillis(config.getLong(GROWTH_MERGE)),
        config.getString(TOPIC),
        config.getString(PARTITIONING) == null
            ? StageOptions.aliases(options, "transforms").isEmpty()
            : OptionGroup.chosen(config, PARTITIONING, Partitioning.class) == Partitioning.KEEP,
        config.getString(HEARTBEATS),
        config.getLong(HEARTBEAT_INTERVAL),
        config.getString(DEAD_LETTERS),
        OptionValues.text(options, "header.converter").matches("(.*\\.)?ByteArray(Converter)?"),
        Retrier.Policy.of(config));
  }

  /**
   * Validates {@code errors.tolerance}, and throws {@link OptionException}. The value {@code all}
   * needs the user's consent, because the worker reports a skipped result too late for the task to
   * hold its offset back.
   */
  public static void checkTolerance(Map<String, String> options) {
    boolean skips = OptionValues.is(options, ON_UNSENT, OnUnsent.SKIP.name());
    if (Handover.toleratesErrors(options) && !skips) {
      throw new OptionException(
          "errors.tolerance",
          "with all, the worker drops any result that it cannot convert or send, and no dead letter"
              + " is kept. Remove it, since "
              + DEAD_LETTERS
              + " takes bad records without it, or set "
              + ON_UNSENT
              + "=skip to accept that loss");
    } else if (skips && !Handover.toleratesErrors(options)) {
      throw new OptionException(
          ON_UNSENT, "only the worker can skip such a result; also set errors.tolerance=all");
    }
  }

  /** Validates the options against the brokers, and throws {@link OptionException}. */
  public void check() {
    keys.reader();
    values.reader();
    TopicAdmin.check(
        client,
        admin -> {
          sources.forEach(source -> admin.require(source, SOURCES));
          if (!heartbeatTopic.isEmpty() && isCompacted(heartbeatTopic, admin)) {
            throw new OptionException(
                HEARTBEATS, "it is compacted, and so refuses a heartbeat, which has no key");
          } else if (!deadLetterTopic.isEmpty() && isCompacted(deadLetterTopic, admin)) {
            throw new OptionException(
                DEAD_LETTERS, "it is compacted, and so would keep only each key's last bad record");
          }
        });
  }

  /**
   * The worker's producer writes the heartbeats, so the consumer's credentials may not be allowed
   * to describe their topic.
   */
  private static boolean isCompacted(String topic, TopicAdmin admin) {
    try {
      return admin.find(topic) != null
          && admin
              .settings(topic)
              .getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "")
              .contains(TopicConfig.CLEANUP_POLICY_COMPACT);
    } catch (MisconfigurationException unauthorized) {
      return false;
    }
  }

  private static List<String> parseTopics(String text) {
    List<String> topics =
        Stream.of(text.split(","))
            .map(String::strip)
            .filter(name -> !name.isEmpty())
            .distinct()
            .sorted()
            .toList();
    if (topics.isEmpty()) {
      throw new IllegalArgumentException("it names no topic");
    }
    topics.forEach(StreamOptions::checkName);
    return topics;
  }

  private static void checkName(String name) {
    if (!name.isEmpty() && !Records.isTopicName(name)) {
      throw new IllegalArgumentException(
          "a topic's name has 1 to 249 ASCII letters, digits, dots, hyphens and underscores");
    }
  }
}
