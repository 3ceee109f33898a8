package io.tenon.connect.core.stage;

import io.tenon.connect.core.config.OptionException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.transforms.Transformation;
import org.jspecify.annotations.Nullable;

/**
 * The class and the options of one transform or predicate of a connector.
 *
 * @param prefix the prefix of the plugin's options in the connector's configuration
 * @param options the plugin's options, without the prefix and without {@code type}
 */
public record PluginConfig(String alias, String prefix, String type, Map<String, String> options) {
  private static final String TYPE = "type";

  /** Reads the plugin with this alias in a list option such as {@code transforms}. */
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

  /** Returns the plugins that a list option such as {@code transforms} names, in its order. */
  static List<PluginConfig> listed(Map<String, String> connector, String list) {
    return StageOptions.aliases(connector, list).stream()
        .map(alias -> of(connector, list, alias))
        .toList();
  }

  /** Returns whether this is a transform that is known to keep every record's topic. */
  public boolean keepsTopic() {
    return find(Transformation.class) instanceof Stage<?> stage && stage.keepsTopic(options);
  }

  /**
   * Like {@link #create}, but returns null if the class cannot be loaded. Another check reports
   * that.
   */
  <T> @Nullable T find(Class<T> kind) {
    try {
      return create(kind);
    } catch (OptionException reportedElsewhere) {
      return null;
    }
  }

  boolean unwrapsEvents() {
    return find(Transformation.class) instanceof UnwrappingStage;
  }

  /**
   * Creates an unconfigured instance. In a worker, this class's loader also finds other plugins,
   * even by their short names.
   */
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

  /**
   * Runs the work, and reports a configuration error under the option's full name in the connector.
   */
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
