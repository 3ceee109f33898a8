package io.tenon.connect.core.stage;

import io.tenon.connect.core.changelog.OnFiltered;
import io.tenon.connect.core.config.MisspeltOptions;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.Spelling;
import io.tenon.connect.core.config.Validation;
import io.tenon.connect.core.metrics.MetricGroup;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.transforms.Transformation;
import org.apache.kafka.connect.transforms.predicates.Predicate;

/** Checks the stages, transforms and predicates of a connector that is being submitted. */
public final class StageCheck {
  private static final String TYPE = ".type";

  /**
   * Options of Tenon's transforms and predicates that users may mistake for options of the
   * connector.
   */
  private static final List<String> OPTIONS_OF_STEPS =
      List.of(
          OnFiltered.OPTION,
          "on.delete",
          "on.tombstone",
          "on.truncate",
          "on.unavailable.value",
          "deletes.match");

  private StageCheck() {}

  public static void run(Map<String, String> connector, Validation validation) {
    List<StageOptions> stages = StageOptions.of(connector);
    for (String list :
        List.of(StageOptions.STAGES, StageOptions.TRANSFORMS, StageOptions.PREDICATES)) {
      validation.also(() -> requireListed(connector, list, validation));
    }
    for (String name : OPTIONS_OF_STEPS) {
      if (connector.containsKey(name)) {
        validation.add(
            new OptionException(
                name,
                "it has no effect on the connector; set it on the stage, the transform or the"
                    + (" predicate that it is meant for, as in stages.<alias>." + name)));
      }
    }
    for (StageOptions stage : stages) {
      validation.also(() -> checkStage(stage, validation));
    }
    for (PluginConfig plugin : PluginConfig.listed(connector, StageOptions.TRANSFORMS)) {
      validation.also(() -> checkTransform(plugin, validation));
    }
    for (PluginConfig plugin : PluginConfig.listed(connector, StageOptions.PREDICATES)) {
      validation.also(() -> checkPredicate(plugin, validation));
    }
  }

  /**
   * Refuses the options of an alias that is not listed. Nothing reads them, so a transform that
   * masks a column, for example, would silently not run.
   */
  private static void requireListed(
      Map<String, String> connector, String list, Validation validation) {
    List<String> aliases = StageOptions.aliases(connector, list);
    for (String name : connector.keySet().stream().sorted().toList()) {
      String[] words = name.split("\\.", 3);
      if (words.length < 3) {
        continue;
      }
      if (words[0].equals(list)
          && aliases.stream().noneMatch(alias -> name.startsWith(list + "." + alias + "."))) {
        String hint = Spelling.suggestion(words[1], aliases);
        validation.add(
            new OptionException(
                list,
                "it does not list %s, so the options that start with %s.%1$s. have no effect%s"
                    .formatted(
                        words[1], list, hint.isEmpty() ? "; list it, or remove them" : hint)));
      } else if (!words[0].equals(list)
          && name.endsWith(TYPE)
          && (list.equalsIgnoreCase(words[0]) || list.equalsIgnoreCase(words[0] + "s"))) {
        validation.add(
            new OptionException(
                name,
                "there is no such option; did you mean %s.%s.%s?"
                    .formatted(list, words[1], words[2])));
      }
    }
  }

  private static void checkStage(StageOptions stage, Validation validation) {
    PluginConfig plugin = stage.transform();
    ConfigDef definition = plugin.create(Transformation.class).config();
    Validation own = new Validation(definition, plugin.options());
    validation.addAll(plugin.prefix(), own);
    ConfigDef withCondition = new ConfigDef(definition);
    for (String name : List.of(StageOptions.PREDICATE, StageOptions.NEGATE)) {
      if (!withCondition.names().contains(name)) {
        withCondition.define(name, ConfigDef.Type.STRING, null, ConfigDef.Importance.LOW, "");
      }
    }
    if (isSpeltRight(plugin, withCondition, validation) && own.isValid()) {
      try (ChainedStage<?> link = new ChainedStage<>(stage, new MetricGroup())) {
        plugin.withContext(link::check);
      }
    }
  }

  /**
   * Runs the checks that the worker leaves out. The worker reports a wrong class and the errors of
   * each option's validator, but never connects to what the options name.
   */
  private static void checkTransform(PluginConfig plugin, Validation validation) {
    if (plugin.find(Transformation.class) instanceof Stage<?> stage
        && isValid(plugin, stage.config(), validation)) {
      plugin.withContext(
          () -> {
            try (stage) {
              stage.configure(plugin.options());
              stage.check();
            }
          });
    }
  }

  private static void checkPredicate(PluginConfig plugin, Validation validation) {
    Predicate<?> predicate = plugin.find(Predicate.class);
    if (predicate instanceof ReadsColumns && isValid(plugin, predicate.config(), validation)) {
      plugin.withContext(
          () -> {
            try (predicate) {
              predicate.configure(plugin.options());
            }
          });
    }
  }

  private static boolean isValid(PluginConfig plugin, ConfigDef definition, Validation validation) {
    return isSpeltRight(plugin, definition, validation)
        && new Validation(definition, plugin.options()).isValid();
  }

  private static boolean isSpeltRight(
      PluginConfig plugin, ConfigDef definition, Validation validation) {
    List<OptionException> problems = MisspeltOptions.in(definition, plugin.options());
    problems.forEach(problem -> validation.add(problem.under(plugin.prefix())));
    return problems.isEmpty();
  }
}
