package io.tenon.connect.core.sink.config;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.OptionValues;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/**
 * The options of a sink whose topic holds another connector's dead letters.
 *
 * @param connector the connector whose dead letters are wanted, or empty if the topic has only
 *     one's
 */
public record ReplayOptions(boolean enabled, String connector, OnDoubt onDoubt) {
  public static final String ENABLED = "replay.dead.letters";
  public static final String CONNECTOR = "replay.connector";
  public static final String ON_DOUBT = "replay.on.doubt";

  /** What becomes of a dead letter whose right result the sink cannot know. */
  public enum OnDoubt {
    FAIL,
    SKIP,
    WRITE
  }

  /** Whether a connector's options ask for a replay. */
  public static boolean isAskedBy(Map<String, String> connector) {
    return OptionValues.is(connector, ENABLED, "true");
  }

  static void define(ConfigDef definition) {
    new OptionGroup(definition, "Replay", ConfigDef.Importance.LOW)
        .optional(
            ENABLED,
            ConfigDef.Type.BOOLEAN,
            false,
            "The topic is another connector's dead-letter topic. Each record goes where it first"
                + " would have, once, and never over a later change.")
        .optional(
            CONNECTOR,
            ConfigDef.Type.STRING,
            "",
            "Whose dead letters to replay, if several connectors share the topic.")
        .choice(
            ON_DOUBT,
            OnDoubt.class,
            OnDoubt.FAIL,
            "What to do with a dead letter whose right result cannot be known, as when retention"
                + " has deleted the records that followed it.");
  }

  /** Throws {@link OptionException} for options that contradict one another. */
  static ReplayOptions of(AbstractConfig config, boolean exactlyOnce) {
    ReplayOptions options =
        new ReplayOptions(
            config.getBoolean(ENABLED),
            config.getString(CONNECTOR),
            OptionGroup.chosen(config, ON_DOUBT, OnDoubt.class));
    if (options.enabled && !exactlyOnce) {
      throw new OptionException(
          SinkOptions.GUARANTEE,
          "a replay writes each dead letter once, which takes the state of exactly_once; remove"
              + " this option");
    } else if (!options.enabled
        && (!options.connector.isEmpty() || options.onDoubt != OnDoubt.FAIL)) {
      throw new OptionException(
          options.connector.isEmpty() ? ON_DOUBT : CONNECTOR,
          "it has an effect only on a replay; set " + ENABLED + "=true");
    }
    return options;
  }
}
