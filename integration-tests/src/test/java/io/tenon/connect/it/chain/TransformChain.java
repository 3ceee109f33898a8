package io.tenon.connect.it.chain;

import io.tenon.connect.core.stage.PluginConfig;
import io.tenon.connect.core.stage.StageOptions;
import io.tenon.connect.localstack.process.Unchecked;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.transforms.Transformation;
import org.apache.kafka.connect.transforms.predicates.Predicate;

/** A connector's transforms with their predicates, applied as a worker applies them. */
final class TransformChain implements UnaryOperator<SinkRecord>, AutoCloseable {
  private final List<UnaryOperator<SinkRecord>> steps = new ArrayList<>();
  private final List<Transformation<SinkRecord>> transforms = new ArrayList<>();

  TransformChain(Map<String, String> connector) {
    for (String alias : StageOptions.aliases(connector, "transforms")) {
      PluginConfig part = PluginConfig.of(connector, "transforms", alias);
      String name = part.options().remove("predicate");
      boolean negate = Boolean.parseBoolean(part.options().remove("negate"));
      Transformation<SinkRecord> transform = create(part);
      transform.configure(part.options());
      transforms.add(transform);
      if (name == null) {
        steps.add(transform::apply);
      } else {
        PluginConfig condition = PluginConfig.of(connector, "predicates", name);
        Predicate<SinkRecord> predicate = create(condition);
        predicate.configure(condition.options());
        steps.add(record -> predicate.test(record) != negate ? transform.apply(record) : record);
      }
    }
  }

  @Override
  public SinkRecord apply(SinkRecord consumed) {
    SinkRecord record = consumed;
    for (int i = 0; i < steps.size() && record != null; i++) {
      record = steps.get(i).apply(record);
    }
    return record;
  }

  @Override
  public void close() {
    transforms.forEach(Transformation::close);
  }

  @SuppressWarnings("unchecked")
  private static <T> T create(PluginConfig part) {
    return (T) Unchecked.call(() -> Class.forName(part.type()).getConstructor().newInstance());
  }
}
