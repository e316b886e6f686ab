//! Maven and Gradle themselves, offline, with the plugins and JUnit that Debian packages.

use super::Sample;

const REPOSITORY: &str = "/usr/share/maven-repo";

/// Writes the one test class of a module.
fn write_tests(project: &Sample, module: &str, body: &str) {
    let path = format!("{module}/src/test/java/{module}/SumTest.java");
    let class = format!("package {module};\npublic class SumTest {{\n{body}\n}}\n");
    project.write(&[(&path, &class.replace("@Test", "@org.junit.Test public void"))]);
}

fn two_modules() -> Sample {
    let project = Sample::new(&[]);
    write_tests(&project, "a", "@Test bad() { org.junit.Assert.assertEquals(1, 2); }");
    write_tests(&project, "b", "@Test ok() {}");
    project
}

/// The version of a Maven plugin that is installed.
fn plugin(name: &str, settings: &str) -> String {
    let folder = format!("{REPOSITORY}/org/apache/maven/plugins/{name}");
    let version = std::fs::read_dir(folder).unwrap().flatten().map(|entry| entry.file_name()).min();
    let version = version.unwrap().into_string().unwrap();
    format!(
        "<plugin><artifactId>{name}</artifactId><version>{version}</version>{settings}</plugin>"
    )
}

#[test]
#[ignore = "needs maven and Debian's packages of its plugins"]
fn maven() {
    let project = two_modules();
    let id =
        |name| format!("<groupId>x</groupId><artifactId>{name}</artifactId><version>1</version>");
    let pom = |body: String| format!("<project><modelVersion>4.0.0</modelVersion>{body}</project>");
    let level = "<configuration><source>8</source><target>8</target></configuration>";
    let plugins = plugin("maven-resources-plugin", "")
        + &plugin("maven-compiler-plugin", level)
        + &plugin("maven-surefire-plugin", "");
    let parent = pom(format!(
        "{}<packaging>pom</packaging><modules><module>a</module><module>b</module></modules>\
         <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId>\
         <version>4.x</version></dependency></dependencies><build><plugins>{plugins}</plugins></build>",
        id("root")
    ));
    let module =
        |name| pom(format!("<parent>{}</parent><artifactId>{name}</artifactId>", id("root")));
    let settings = format!(
        "<settings><localRepository>.repository</localRepository><mirrors><mirror><id>debian</id>\
         <mirrorOf>*</mirrorOf><url>file://{REPOSITORY}</url></mirror></mirrors></settings>"
    );
    project.write(&[
        ("pom.xml", &parent),
        ("a/pom.xml", &module("a")),
        ("b/pom.xml", &module("b")),
        ("s.xml", &settings),
    ]);
    project.check(&[
        ("mvn -q -s s.xml test", "-a.SumTest::bad; +b.SumTest::ok"),
        ("mvn -ff -s s.xml test", "-a.SumTest::bad; ?maven left out the module b"),
    ]);
    write_tests(&project, "a", "@Test bad() { missing(); }");
    write_tests(&project, "b", "@Test ok() { System.exit(0); }");
    let (ledger, output) = project.run("mvn -s s.xml test");
    let seen = super::summary(&ledger);
    assert!(seen.starts_with("!a/src/test/java/a/SumTest.java WantsCode; ?"), "{seen}\n{output}");
    assert!(seen.contains("crashed or exited early"), "{seen}\n{output}");
}

#[test]
#[ignore = "needs gradle and Debian's junit4"]
fn gradle() {
    let project = two_modules();
    let build = "subprojects {\napply plugin: 'java'\ndependencies { testImplementation \
                 files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }\n}\n";
    project.write(&[("settings.gradle", "include 'a', 'b'\n"), ("build.gradle", build)]);
    let command = "gradle --offline --no-daemon -g .home test";
    let all = "-a.SumTest::bad; +b.SumTest::ok";
    // The second time, `b` is up to date.
    project.check(&[(command, all), (command, all)]);
    write_tests(&project, "a", "@Test bad() { missing(); }");
    project.check(&[(
        command,
        "+b.SumTest::ok; !a/src/test/java/a/SumTest.java WantsCode; \
         ?gradle's task :a:compileTestJava failed, apart from any test",
    )]);
}
