package io.tenon.connect.core.stage;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.transforms.Transformation;
import org.jspecify.annotations.Nullable;

/**
 * One stage, as a connector's options describe it.
 *
 * @param predicate null if the stage takes every record
 */
public record StageOptions(
    PluginConfig transform, @Nullable PluginConfig predicate, boolean negate) {
  public static final String STAGES = "stages";

  static final String TRANSFORMS = "transforms";
  static final String PREDICATES = "predicates";
  static final String PREDICATE = "predicate";
  static final String NEGATE = "negate";
  private static final String TYPE = "type";

  /**
   * A transform or a predicate.
   *
   * @param prefix what its options start with in the connector's
   */
  public record PluginConfig(
      String alias, String prefix, String type, Map<String, String> options) {
    /** The part {@code alias} of a list such as {@code transforms}. */
    public static PluginConfig of(Map<String, String> connector, String list, String alias) {
      String prefix = list + "." + alias + ".";
      Map<String, String> options = new HashMap<>();
      connector.forEach(
          (name, value) -> {
            if (name.startsWith(prefix)) {
              options.put(name.substring(prefix.length()), value);
            }
          });
      return new PluginConfig(
          alias, prefix, Objects.toString(options.remove(TYPE), "").strip(), options);
    }

    /** Whether this is a transform that is known to leave a record's topic alone. */
    public boolean keepsTopic() {
      return find(Transformation.class) instanceof Stage<?> stage && stage.keepsTopic(options);
    }

    /** As {@link #create}, or null if there is no such class, which is reported elsewhere. */
    <T> @Nullable T find(Class<T> kind) {
      try {
        return create(kind);
      } catch (OptionException reportedElsewhere) {
        return null;
      }
    }

    boolean unwrapsEvents() {
      try {
        return create(Transformation.class) instanceof UnwrappingStage;
      } catch (OptionException reportedElsewhere) {
        return false;
      }
    }

    /** A worker's class loader also finds the other plugins, and knows their short names. */
    <T> T create(Class<T> kind) {
      try {
        return PluginConfig.class
            .getClassLoader()
            .loadClass(type)
            .asSubclass(kind)
            .getConstructor()
            .newInstance();
      } catch (ReflectiveOperationException | ClassCastException | LinkageError e) {
        throw new OptionException(
            prefix + TYPE,
            "it must name the class of a " + kind.getSimpleName() + " that the worker has");
      }
    }

    /** Puts a mistake in this part's options on the connector's option. */
    void withContext(Runnable work) {
      try {
        work.run();
      } catch (OptionException e) {
        throw e.under(prefix);
      } catch (ConfigException e) {
        throw new OptionException(prefix + TYPE, String.valueOf(e.getMessage()));
      }
    }
  }

  public static void define(ConfigDef definition) {
    new OptionGroup(definition, "Stages")
        .optional(
            STAGES,
            ConfigDef.Type.LIST,
            "",
            "Transforms that get whole batches: on a sink after those of `transforms`, and on a"
                + " source before. They are written like them: `stages.<alias>.type`, and so on.");
  }

  /** Throws {@link OptionException}. */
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

  /** The parts that a list such as {@code transforms} names. */
  static List<PluginConfig> plugins(Map<String, String> connector, String list) {
    return aliases(connector, list).stream()
        .map(alias -> PluginConfig.of(connector, list, alias))
        .toList();
  }

  /** The items of a list option. */
  public static List<String> aliases(Map<String, String> connector, String list) {
    return Stream.of(Objects.toString(connector.get(list), "").split(","))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .toList();
  }

  private static StageOptions of(Map<String, String> connector, String alias) {
    PluginConfig transform =
        NullReplacementCheck.inheriting(connector, PluginConfig.of(connector, STAGES, alias));
    String predicate = Objects.toString(transform.options.remove(PREDICATE), "").strip();
    String negate = Objects.toString(transform.options.remove(NEGATE), "false").strip();
    if (!predicate.isEmpty() && !aliases(connector, PREDICATES).contains(predicate)) {
      throw new OptionException(
          transform.prefix + PREDICATE, "it must be one of those in " + PREDICATES);
    } else if (!negate.equalsIgnoreCase("false")
        && (predicate.isEmpty() || !Boolean.parseBoolean(negate))) {
      throw new OptionException(
          transform.prefix + NEGATE, "it must be false, or true with a predicate");
    }
    return new StageOptions(
        transform,
        predicate.isEmpty() ? null : PluginConfig.of(connector, PREDICATES, predicate),
        Boolean.parseBoolean(negate));
  }
}
