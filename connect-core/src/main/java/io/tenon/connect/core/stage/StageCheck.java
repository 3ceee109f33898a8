package io.tenon.connect.core.stage;

import io.tenon.connect.core.plugin.Metrics;
import io.tenon.connect.core.plugin.OptionException;
import io.tenon.connect.core.plugin.Validation;
import java.util.Map;
import org.apache.kafka.connect.transforms.Transformation;

/** Checks the stages and transforms of a connector that is being submitted. */
public final class StageCheck {
  private StageCheck() {}

  public static void run(Map<String, String> connector, Validation whole) {
    for (StageOptions stage : StageOptions.of(connector)) {
      whole.also(() -> checkStage(stage, whole));
    }
    for (String alias : StageOptions.aliases(connector, "transforms")) {
      checkTransform(StageOptions.Part.of(connector, "transforms", alias), whole);
    }
  }

  private static void checkStage(StageOptions stage, Validation whole) {
    StageOptions.Part part = stage.transform();
    Validation own = new Validation(part.create(Transformation.class).config(), part.options());
    whole.addAll(part.prefix(), own);
    if (own.isSound()) {
      try (Link<?> link = new Link<>(stage, new Metrics())) {
        part.blaming(link::check);
      }
    }
  }

  /** The worker reports a wrong class and what the options' validators find, and never connects. */
  private static void checkTransform(StageOptions.Part part, Validation whole) {
    Transformation<?> transform;
    try {
      transform = part.create(Transformation.class);
    } catch (OptionException reportedByTheWorker) {
      return;
    }
    if (transform instanceof Stage<?> stage
        && new Validation(stage.config(), part.options()).isSound()) {
      whole.also(
          () ->
              part.blaming(
                  () -> {
                    try (stage) {
                      stage.configure(part.options());
                      stage.check();
                    }
                  }));
    }
  }
}
