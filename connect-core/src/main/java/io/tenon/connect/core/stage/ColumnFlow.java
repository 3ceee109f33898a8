package io.tenon.connect.core.stage;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.config.Validation;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.transforms.Transformation;
import org.apache.kafka.connect.transforms.predicates.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Follows the declared columns through a submitted connector's transforms and stages, each of which
 * checks the columns that it names. After another project's transform, the columns are unknown.
 */
public final class ColumnFlow {
  private ColumnFlow() {}

  /**
   * Returns the columns that reach the sink, or null if they are unknown. Throws {@link
   * OptionException}.
   */
  public static @Nullable DeclaredColumns checkSink(Map<String, String> connector) {
    return check(
        connector,
        List.of(StageOptions.TRANSFORMS, StageOptions.STAGES),
        DeclaredColumns.ofSink(connector));
  }

  /**
   * Checks a source's chain, starting from the columns that the source's own options declare.
   * Throws {@link OptionException}.
   */
  public static void checkSource(Map<String, String> connector, @Nullable DeclaredColumns input) {
    check(connector, List.of(StageOptions.STAGES, StageOptions.TRANSFORMS), input);
  }

  private static @Nullable DeclaredColumns check(
      Map<String, String> connector, List<String> lists, @Nullable DeclaredColumns input) {
    DeclaredColumns columns = input;
    for (String list : lists) {
      for (PluginConfig plugin : PluginConfig.listed(connector, list)) {
        String condition = OptionValues.text(plugin.options(), StageOptions.PREDICATE);
        if (!condition.isEmpty()) {
          checkPredicate(PluginConfig.of(connector, StageOptions.PREDICATES, condition), columns);
        }
        Transformation<?> transform = plugin.find(Transformation.class);
        DeclaredColumns output =
            transform instanceof ReadsColumns reader
                    && new Validation(transform.config(), plugin.options()).isValid()
                ? checkPlugin(plugin, reader, columns)
                : null;
        // With a predicate, some records bypass the transform, so the columns are no longer known.
        columns = condition.isEmpty() ? output : null;
      }
    }
    return columns;
  }

  private static void checkPredicate(PluginConfig plugin, @Nullable DeclaredColumns input) {
    Predicate<?> predicate = plugin.find(Predicate.class);
    if (predicate instanceof ReadsColumns reader
        && new Validation(predicate.config(), plugin.options()).isValid()) {
      checkPlugin(plugin, reader, input);
    }
  }

  private static @Nullable DeclaredColumns checkPlugin(
      PluginConfig plugin, ReadsColumns reader, @Nullable DeclaredColumns input) {
    try {
      return reader.checkColumns(plugin.options(), input);
    } catch (OptionException e) {
      throw e.under(plugin.prefix());
    }
  }
}
