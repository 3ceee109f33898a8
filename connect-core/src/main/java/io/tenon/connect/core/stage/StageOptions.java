package io.tenon.connect.core.stage;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/**
 * The options of one stage.
 *
 * @param predicate null if the stage applies to every record
 */
public record StageOptions(
    PluginConfig transform, @Nullable PluginConfig predicate, boolean negate) {
  public static final String STAGES = "stages";

  static final String TRANSFORMS = "transforms";
  static final String PREDICATES = "predicates";
  static final String PREDICATE = "predicate";
  static final String NEGATE = "negate";

  public static void define(ConfigDef definition) {
    new OptionGroup(definition, "Stages")
        .optional(
            STAGES,
            ConfigDef.Type.LIST,
            "",
            "Transforms that get whole batches: on a sink after those of `transforms`, and on a"
                + " source before. They are written like them: `stages.<alias>.type`, and so on.");
  }

  /** Returns a connector's stages in order. Throws {@link OptionException}. */
  public static List<StageOptions> of(Map<String, String> connector) {
    List<String> aliases = aliases(connector, STAGES);
    if (!connector.containsKey(STAGES)
        && connector.keySet().stream().anyMatch(name -> name.startsWith(STAGES + "."))) {
      throw new OptionException(
          STAGES,
          "it is missing, so the options that start with it have no effect; list their aliases");
    } else if (Set.copyOf(aliases).size() < aliases.size()) {
      throw new OptionException(STAGES, "it names a stage twice");
    }
    return aliases.stream().map(alias -> of(connector, alias)).toList();
  }

  /** Returns the items of a comma-separated option. */
  public static List<String> aliases(Map<String, String> connector, String list) {
    return Stream.of(Objects.toString(connector.get(list), "").split(","))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .toList();
  }

  private static StageOptions of(Map<String, String> connector, String alias) {
    PluginConfig transform =
        NullReplacementCheck.inheriting(connector, PluginConfig.of(connector, STAGES, alias));
    String predicate = Objects.toString(transform.options().remove(PREDICATE), "").strip();
    String negate = Objects.toString(transform.options().remove(NEGATE), "false").strip();
    if (!predicate.isEmpty() && !aliases(connector, PREDICATES).contains(predicate)) {
      throw new OptionException(
          transform.prefix() + PREDICATE, "it must be one of those in " + PREDICATES);
    } else if (!negate.equalsIgnoreCase("false")
        && (predicate.isEmpty() || !Boolean.parseBoolean(negate))) {
      throw new OptionException(
          transform.prefix() + NEGATE, "it must be false, or true with a predicate");
    }
    return new StageOptions(
        transform,
        predicate.isEmpty() ? null : PluginConfig.of(connector, PREDICATES, predicate),
        Boolean.parseBoolean(negate));
  }
}
