use crate::support::{assert_contains, stdout};

/// What bash's completion function offers for the last word.
#[cfg(unix)]
fn offered_by_bash(words: &[&str]) -> String {
    const DRIVER: &str = r#"
        source ../completions
        COMP_WORDS=(pystats-diff "$@") COMP_CWORD=$#
        registered=$(complete -p pystats-diff)
        registered=${registered#*-F }
        ${registered%% *} pystats-diff "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"
        printf %s "${COMPREPLY[*]}"
    "#;
    let scratch = crate::support::Scratch::new();
    scratch.write("completions", stdout(&["completions", "bash"]));
    scratch.write("work/main/dump.txt", "");
    let mut bash = std::process::Command::new("bash");
    bash.current_dir(scratch.path("work")).args(["-c", DRIVER, "bash"]).args(words);
    let folder = std::path::Path::new(env!("CARGO_BIN_EXE_pystats-diff")).parent().unwrap();
    bash.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
    let output = bash.output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    String::from_utf8(output.stdout).unwrap()
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_flags_values_and_paths() {
    let cases: [(&[&str], &str); 8] = [
        (&["ma"], "man main/"),
        (&["main", "mai"], "main/"),
        (&["main", "main/d"], "main/dump.txt"),
        (&["main", "branch", "--vi"], "--view"),
        (&["main", "--view", "s"], "summary"),
        (&["convert", "--lab"], "--label"),
        (&["convert", "m"], "main/"),
        (&["completions", "z"], "zsh"),
    ];
    for (words, expected) in cases {
        assert_eq!(offered_by_bash(words), expected, "{words:?}");
    }
}

#[test]
fn the_manual_has_every_command_and_flag_of_the_help() {
    let manual = stdout(&["man"]).replace("\\-", "-");
    let mut sections = manual.split(".SH \"PYSTATS-DIFF ");
    let help = stdout(&["--help"]);
    let commands = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let commands = commands.take_while(|line| !line.is_empty());
    let commands = commands.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    for command in [""].into_iter().chain(commands.filter(|name| !["", "help"].contains(name))) {
        let section = sections.next().unwrap();
        assert!(section.starts_with(&command.to_uppercase()), "{command}");
        let help = if command.is_empty() { help.clone() } else { stdout(&[command, "--help"]) };
        for flag in help.lines().filter_map(|line| line.strip_prefix("      --")) {
            assert_contains(section, &format!("--{}", flag.split([' ', '[']).next().unwrap()));
        }
    }
    assert_eq!(sections.next(), None);
    assert!(!manual.contains("(1)"), "there is no other page to refer to");
}
