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
 * A transform or a predicate.
 *
 * @param prefix what its options start with in the connector's
 */
public record PluginConfig(String alias, String prefix, String type, Map<String, String> options) {
  private static final String TYPE = "type";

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

  /** Returns the plugins that a list option such as {@code transforms} names, in its order. */
  static List<PluginConfig> listed(Map<String, String> connector, String list) {
    return StageOptions.aliases(connector, list).stream()
        .map(alias -> of(connector, list, alias))
        .toList();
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
    return find(Transformation.class) instanceof UnwrappingStage;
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
