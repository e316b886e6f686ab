//! One session of an agent: its launch, and the watch on its time, its tokens and its hooks.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::crew::{Role, Worker};
use super::desk::Desk;
use super::log::Log;
use super::report::Activity;
use super::shared::{ACTOR, Run};
use super::stops;
use crate::app::project::Project;
use crate::app::{assess, claims};
use crate::clients::headless::{FOLDER_VARIABLE, ROLE_VARIABLE, STATE_VARIABLE};
use crate::clients::markers;
use crate::clients::meter::{Meter, Trouble};
use crate::cycle::runs::Seat;
use crate::cycle::template::Placeholders;
use crate::error::{Code, Error, Result};
use crate::store::process::stream::Stream;
use crate::store::{git, own_code, process, text, time};
use crate::work::item::Item;

const GLANCE: Duration = Duration::from_millis(250);
/// How often the monitor is asked. The agent hears of an impasse first, and has that long to leave it.
const ROUND: Duration = Duration::from_secs(20);
const MAX_OUTPUT_BYTES: usize = 64 << 20;

pub enum End {
    /// It is over, and the gate judges it. The words tell the next session how it went.
    Over(String),
    /// The same, but it was ended in mid-work, which a light gate would take for the whole.
    CutShort(String),
    /// The client cannot work for now. It costs the item no session.
    Resting,
    /// The run is ending, or a person has stopped the session. It has been taken off the desk's count.
    Stopped,
}

pub struct Session<'a> {
    pub run: &'a Run<'a>,
    pub project: &'a Project,
    pub item: &'a Item,
    pub worker: &'a Worker,
    pub role: Role,
}

/// What is known of a session under way.
struct Watch {
    log: Log,
    meter: Meter,
    /// The last lines of a client that can hold its answer.
    ending: Vec<Value>,
    transcript_read: u64,
    /// The impasse that the monitor saw in the last round.
    impasse: Option<String>,
}

impl Session<'_> {
    /// Tells the worktree's gates and hooks of the session, and keeps the item as that finds it.
    pub fn take_seat(&self, desk: &Desk) -> Result<()> {
        self.seat(desk).save(&self.project.repo)?;
        let mut edit = self.project.begin_edit()?;
        claims::spare::keep(&mut edit, &self.project.find(&self.item.id)?)?;
        edit.commit()
    }

    fn seat(&self, desk: &Desk) -> Seat {
        Seat {
            item: Some(self.item.id.clone()),
            node: self.item.node(),
            ..self.run.seat(desk.slot)
        }
    }

    /// Adds its tokens to the desk as they are spent.
    pub fn hold(&self, desk: &mut Desk, brief: String) -> Result<End> {
        let (run, seat) = (self.run, self.seat(desk));
        let log = Log::create(&run.home, &desk.id, desk.spent.sessions);
        let mut watch = Watch {
            log,
            meter: Meter::default(),
            ending: Vec::new(),
            transcript_read: 0,
            impasse: None,
        };
        watch.log.write_brief(&brief);
        let mut stream = Stream::start(self.command(&seat), brief, &desk.tag())
            .map_err(|cause| Error::io("run", Path::new("sh"), &cause))?;

        let (began, spent_before) = (Instant::now(), desk.spent.tokens);
        let (mut glanced, mut asked_monitor) = (began, began);
        let mut cut = None;
        while cut.is_none() && !stream.has_exited() && run.ending().is_none() {
            stream.line().inspect(|line| self.read(line, &mut watch));
            if glanced.elapsed() > GLANCE {
                glanced = Instant::now();
                self.count_tokens(desk, spent_before, &mut watch);
                self.show(desk, &watch);
                cut = self.reason_to_cut(desk, &watch, began);
                if stops::is_asked_for(run, &desk.id) {
                    break;
                }
            }
            if cut.is_none() && asked_monitor.elapsed() > ROUND {
                asked_monitor = Instant::now();
                cut = self.make_round(&mut watch);
            }
        }
        let was_stopped = cut.is_none() && !stream.has_exited();
        if was_stopped {
            // Not left until the agent has ended, since a second Ctrl-C does not wait for that.
            desk.spent.sessions -= 1;
            desk.save(run).unwrap_or_else(|error| run.watcher.say(&error.message));
        }
        let status = stream.end(|line| self.read(line, &mut watch));
        self.count_tokens(desk, spent_before, &mut watch);
        if was_stopped { Ok(End::Stopped) } else { self.judge_end(status, cut, &watch) }
    }

    fn command(&self, seat: &Seat) -> Command {
        // A client is the shell's own process, so that an interrupt reaches it.
        let exec = if self.worker.client.is_some() { "exec " } else { "" };
        let mut shell = process::shell(&format!("{exec}{}", self.worker.command));
        shell.current_dir(&self.project.repo.root);
        let project_variables =
            crate::clients::ALL.iter().filter_map(|client| client.project_variable);
        for variable in
            markers::all_with_sessions().chain(git::HOOK_VARIABLES).chain(project_variables)
        {
            shell.env_remove(variable);
        }
        shell.envs(Placeholders::of(self.item).environment()).envs(seat.environment());
        shell.envs(own_code::environment(&self.project.repo));
        shell.env("SPRAG_ITEM", self.item.id.as_str()).env(ROLE_VARIABLE, <&str>::from(self.role));
        shell.env(markers::ANY_AGENT, ACTOR).env("SPRAG_ACTOR", ACTOR);
        shell.env(STATE_VARIABLE, self.project.repo.shared_dir());
        shell.env(
            FOLDER_VARIABLE,
            Value::from(self.project.repo.root.to_string_lossy()).to_string(),
        );
        // Hooks look for sprag on the `PATH`, where this one may not be.
        let own =
            std::env::current_exe().ok().and_then(|program| Some(program.parent()?.to_owned()));
        let path = std::env::var_os("PATH").unwrap_or_default();
        shell.envs(
            std::env::join_paths(std::env::split_paths(&path).chain(own)).map(|it| ("PATH", it)),
        );
        shell
    }

    fn read(&self, line: &str, watch: &mut Watch) {
        let Some(client) = self.worker.client else {
            watch.meter.last_action = text::prefix(line, 1000).to_owned();
            return watch.log.write(line);
        };
        let Ok(value) = serde_json::from_str::<Value>(line) else { return watch.log.write(line) };
        (client.headless.read_line)(&value, &mut watch.meter);
        // Each piece of a message comes again with the whole of it.
        if value["type"] != "stream_event" && value["ephemeral"] != true {
            watch.log.write(line);
            watch.ending.drain(..watch.ending.len().saturating_sub(20));
            watch.ending.push(value);
        }
    }

    /// Some clients tell their tokens only at the end, but write them to their transcript meanwhile.
    fn count_tokens(&self, desk: &mut Desk, spent_before: u64, watch: &mut Watch) {
        let Some(client) = self.worker.client else { return };
        let transcript =
            Seat::of(&self.project.repo).and_then(|seat| File::open(seat.transcript?).ok());
        if let Some(mut file) = transcript.filter(|_| client.headless.counts_in_transcript)
            && file.seek(SeekFrom::Start(watch.transcript_read)).is_ok()
        {
            let (mut reader, mut line) = (BufReader::new(file), Vec::new());
            while reader.read_until(b'\n', &mut line).is_ok() && line.ends_with(b"\n") {
                watch.transcript_read += line.len() as u64;
                let value = serde_json::from_slice(&line).unwrap_or_default();
                (client.headless.read_line)(&value, &mut watch.meter);
                line.clear();
            }
        }
        let tokens = spent_before.saturating_add(watch.meter.tokens());
        if tokens != desk.spent.tokens {
            desk.spent.tokens = tokens;
            // It is saved again at the session's end, where a failure is heard.
            let _ = desk.save(self.run);
        }
    }

    fn show(&self, desk: &Desk, watch: &Watch) {
        let now = Item::load(&self.project.repo, self.item.path()).ok().flatten();
        let item = now.as_ref().unwrap_or(self.item);
        let phase = [item.node(), item.phase()].into_iter().flatten().collect::<Vec<_>>().join(":");
        let action = watch.log.masked(&watch.meter.last_action);
        self.run.watcher.show(&desk.id, Some(Activity { phase, spent: desk.spent, action }));
    }

    fn reason_to_cut(&self, desk: &Desk, watch: &Watch, began: Instant) -> Option<String> {
        let settings = self.run.settings;
        if matches!(watch.meter.trouble, Some(Trouble::Account(_))) || self.is_unguarded(watch) {
            Some("its client cannot be used".into())
        } else if began.elapsed() > settings.session_time.0 {
            Some(format!("it took more than {}", time::show_duration(settings.session_time.0)))
        } else if desk.spent.tokens >= settings.tokens {
            Some("the item's tokens were spent".into())
        } else {
            (watch.log.bytes > MAX_OUTPUT_BYTES).then(|| "it printed without end".into())
        }
    }

    fn is_unguarded(&self, watch: &Watch) -> bool {
        watch.meter.actions > 0 && !Seat::of(&self.project.repo).is_some_and(|seat| seat.is_hooked)
    }

    /// Renews the claim, and says why to end a session that has stayed in an impasse for a round.
    fn make_round(&self, watch: &mut Watch) -> Option<String> {
        let project = self.run.open(&self.project.repo.root).ok()?;
        let item = project.find(&self.item.id).ok().filter(Item::is_open)?;
        claims::renew_lease(&project, &item);
        let impasse = assess::impasse_of(&project, &item).ok()?;
        let lead =
            impasse.detected_lead().filter(|lead| lead.step.is_some() && watch.meter.actions > 0);
        let earlier = std::mem::replace(&mut watch.impasse, lead.map(|lead| lead.subject.clone()));
        lead.filter(|lead| earlier.as_ref() == Some(&lead.subject))
            .map(|lead| format!("it was stuck: {}", lead.evidence))
    }

    fn judge_end(&self, status: Option<i32>, cut: Option<String>, watch: &Watch) -> Result<End> {
        let (run, name, log) = (self.run, self.worker.name(), &watch.log);
        let stop = |message: String, hint: String| {
            run.fail(Error::environment(Code::RunStopped, log.masked(&message)).hint(hint));
            Ok(End::Resting)
        };
        match &watch.meter.trouble {
            Some(Trouble::Account(words)) => {
                let message = format!("{name} cannot use its account: {}", text::clip(words, 300));
                return stop(message, format!("log in to {name} or add credit, and run again"));
            }
            Some(Trouble::Passing(words)) if cut.is_none() => {
                let asked = watch.meter.resets_at.map(|at| self.project.now().duration_until(at));
                let rest = run.crew.rest(self.worker, asked.and_then(|it| it.try_into().ok()));
                let (rest, words) =
                    (time::show_roughly(rest.as_secs()), text::clip(&log.masked(words), 160));
                run.watcher.say(&format!("{name} rests for {rest}: {words}"));
                return Ok(End::Resting);
            }
            _ => run.crew.note_success(self.worker),
        }
        if let Some(client) = self.worker.client.filter(|_| self.is_unguarded(watch)) {
            let hint = format!("{}; `sprag doctor` shows what is wired", client.consent);
            return stop(format!("{name} ran without sprag's hooks"), hint);
        }
        let never_began = match self.worker.client {
            Some(_) => watch.meter.tokens() == 0 && watch.meter.actions == 0 && status != Some(0),
            None => {
                matches!(status, Some(126 | 127)) && self.project.changes_of(self.item)?.is_empty()
            }
        };
        if never_began && cut.is_none() {
            let message = format!("{name} could not begin its work:\n{}", log.last_lines());
            return stop(message, format!("its log is {}", log.path.display()));
        }
        // A shell gives 128 and the signal for a program that was killed.
        let was_killed = status.is_none_or(|code| code > 128);
        // A script's status is only that of its last command.
        let has_client_failed = self.worker.client.is_some() && status != Some(0);
        let is_cut_short = cut.is_some() || was_killed || has_client_failed;
        let how = match (cut, status) {
            (Some(reason), _) => format!("It was ended, since {reason}."),
            (None, Some(0)) => "It ended by itself.".to_owned(),
            (None, Some(code)) => format!("It exited with status {code}."),
            (None, None) => "It was killed.".to_owned(),
        };
        let answer =
            self.worker.client.and_then(|client| (client.headless.answer)(&watch.ending).ok());
        let words = answer.unwrap_or_else(|| watch.meter.last_action.clone());
        let words = text::clip(log.masked(&words).trim(), 400);
        let words =
            if words.is_empty() { how } else { format!("{how} Its last words or action: {words}") };
        Ok(if is_cut_short { End::CutShort(words) } else { End::Over(words) })
    }
}
